"""What `[grades]` may say of an imported grader, besides the label that passes."""

import re

IGNORE = "ignore"
THRESHOLD = re.compile(r"(?P<comparison>[<>]=?|=)\s*(?P<number>-?(?:\d+\.?\d*|\.\d+))")  # >= 0.8
