"""What the gate learns from people: the sampling plan, the learned policy, the escape bound and alarms."""
