"""The probes that hold a manuscript's numbers against each other, and against its result files."""
