"""A candidate model against a baseline, on labelled references."""
