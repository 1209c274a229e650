"""Each client takes ITEMS URL CONCURRENCY, judges every item once, and prints how many passed."""

import json
import sys
from pathlib import Path

ITEMS = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
URL, CONCURRENCY = sys.argv[2], int(sys.argv[3])
RUBRIC = "The answer does what the task asks."
