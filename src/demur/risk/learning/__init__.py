"""The learned policy: a model of risk, a choice of spare judges, and a budget for review."""
