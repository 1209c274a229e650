"""Traces, from OpenTelemetry, Langfuse or LangSmith: each becomes steps, and then one conversation."""
