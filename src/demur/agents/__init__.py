"""Agents' work as items: records, logs, and the probes of transcripts."""
