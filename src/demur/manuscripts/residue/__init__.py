"""The probes for what a writing tool or a hasty edit leaves behind. None guesses who or what wrote a text."""
