"""Every limit on input. `docs/limits.md` states them for users, and a test keeps the two equal."""

MB = 1024 * 1024

ITEM_BYTES = 16 * MB
"""One item: a line of JSON Lines, a CSV cell, or a request to the server."""
DOCUMENT_BYTES = 128 * MB
"""A file that is read whole. JSON Lines and CSV are streamed and have no limit."""
UNPACKED_BYTES = 256 * MB
"""What is read from one archive, or what a manuscript's includes and macros expand to."""
CONFIG_BYTES = 1 * MB
NAME_CHARS = 500
"""An id, a class, a judge's or a reviewer's name."""
NESTING = 100
"""Depth of JSON, XML and includes."""
PDF_PAGES = 2_000
REFERENCES = 50_000
FETCHED_BYTES = 32 * MB
"""One answer from a registry or a cited URL."""
REDIRECTS = 5
RETRY_WAIT_SECONDS = 120
"""The longest `Retry-After` that is waited out."""
REQUESTS_PER_MINUTE = 6_000
"""Requests to the server from one client."""
