"""LaTeX, read by a small interpreter that expands macros and never runs anything."""
