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
PDF_PAGE_CHARS = 100_000
PDF_TEXT_COMMANDS = 100_000
"""Commands that draw text in any PDF. It may have one more for each of its bytes."""
DOCX_TEXT_BYTES = 8 * MB
"""XML that any Word file may unpack to."""
DOCX_RATIO = 200
"""Times its packed size that larger XML may unpack to. Word's own packs 5 to 50 times."""
MACRO_TOKENS = 100_000
"""Tokens that any LaTeX manuscript's macros may expand to."""
MACRO_TOKENS_PER_CHAR = 3
"""Further tokens of macro expansion for each character of the source."""
TABLE_COLUMNS = 500
"""Columns of a table in a manuscript."""
SENTENCE_CHARS = 10_000
"""One sentence or table cell. Probes hold its figures against each other, which takes quadratic time."""
REFERENCES = 50_000
"""References in one manuscript or list."""
REFERENCE_CHARS = 20_000
"""What is read of one printed reference; the rest is ignored."""
CITATION_RANGE = 200
"""References that one range, such as [3-7], may cite; a wider one is not read as a citation."""
RESULT_VALUES = 1_000_000
"""Numbers in a folder of result files."""
SOURCES_PER_CLAIM = 10
"""Sources that are read for one sentence; the rest of its citations are left out."""
QUOTATIONS_PER_CLAIM = 50
"""Quotations that are looked up for one claim; the rest are left out."""
FETCHED_BYTES = 32 * MB
"""One answer from a registry or a cited URL."""
REPLY_BYTES = 4 * MB
"""One reply from a model."""
JUDGED_PARTS = 100
"""Parts into which a transcript is split for one judge."""
RUBRIC_CRITERIA = 50
REDIRECTS = 5
RETRY_WAIT_SECONDS = 120
"""The longest `Retry-After` that is waited out."""
UPLOAD_BYTES = 256 * MB
"""All the files of one upload at the desk."""
UPLOAD_FILES = 500
UPLOADS_WAITING = 5
"""Uploads that wait to be checked, or are being checked."""
REQUESTS_PER_MINUTE = 6_000
"""Requests to the server from one client."""
