"""A blind devil's advocate."""
