"""Out-of-channel checks, which re-derive a fact without the claim's rationale."""
