"""The bibliographic services, a module each, and the cited pages."""
