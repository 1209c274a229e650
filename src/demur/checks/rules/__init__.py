"""Rules over tool calls. `spec`, `scope` and `pending` are quick to import, since a hook runs them often."""
