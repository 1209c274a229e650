"""Judges a change to a git repository by running its tests. Start reading at `examining`."""
