"""Files to items, a module a format."""
