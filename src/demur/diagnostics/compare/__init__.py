"""Two runs of the same cases side by side: what got worse, what got better, and what is chance."""
