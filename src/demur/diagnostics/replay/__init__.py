"""Replays recorded votes under several policies."""
