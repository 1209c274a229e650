"""What votes and people's truths say about the judges."""
