"""Bibliographic look-up: the offline index and the online services."""
