"""Checks a manuscript's numbers against each other, and against its result files."""
