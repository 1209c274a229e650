"""The review desk in a browser, and the JSON API."""
