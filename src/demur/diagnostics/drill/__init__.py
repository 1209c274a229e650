"""Faults planted in good work, and what the gate made of them."""
