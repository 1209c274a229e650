"""The one way off the machine: consent, pacing and spending caps."""
