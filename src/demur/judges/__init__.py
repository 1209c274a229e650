"""Other models, asked blind."""
