"""What users declare: checks on an item, and rules over its tool calls."""
