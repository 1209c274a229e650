"""Measuring the gate: replay, drills, the records of judges and probes, and status."""
