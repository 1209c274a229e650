"""The probes that users declare in the config: checks on an item, and rules over its tool calls."""
