"""The pages, a module each. They call the same flows as the commands do."""
