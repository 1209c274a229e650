"""Reading a transcript: its calls, their results, what the user agreed to and what the agent said."""
