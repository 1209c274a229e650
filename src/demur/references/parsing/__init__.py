"""Single references: from BibTeX, CSL-JSON, RIS and free text."""
