"""A blind second decision at a step that cannot be undone."""
