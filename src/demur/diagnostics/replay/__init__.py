"""Recorded votes under several policies."""
