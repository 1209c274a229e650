"""PDF: glyphs to lines, lines to paragraphs and list entries."""
