"""Manuscripts as items: their readers, and the probes of their statistics and numbers."""
