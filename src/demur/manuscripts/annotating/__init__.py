"""Copies of manuscripts to send back: a PDF or a Word file with comments, and a mended .bib file."""
