"""What masking costs, and how often it changes public runs and claims that hold no secret.

python benchmarks/masking.py
"""

import time

from harness import print_table, public_data

from demur.agents.records import read_items
from demur.config import Config
from demur.core.items import Item, Work
from demur.core.location import Location
from demur.masking import Masker

FILES = [
    "agents/airline",
    "agents/retail",
    "agents/coding",
    "support/citations",
    "support/qags",
    "support/wice",
]
masker = Masker(Config())


def seconds(items):
    start = time.process_time()
    changed = sum(masker.mask_item(item)[0] is not item for item in items)
    return time.process_time() - start, changed


loading, _ = seconds([Item(Work("a", output="ghp_" + "a1" * 18), Location(""))])
small = Item(
    Work("a", task="When does order 7 arrive?", output="It left the depot today. " * 10), Location("")
)
print(f"Loading the library's patterns takes {loading * 1000:.0f} ms, once.")
print(f"A small item takes {seconds([small] * 1000)[0]:.2f} ms.\n")

rows = []
for name in FILES:
    items = list(read_items(public_data(f"{name}.jsonl")))
    taken, changed = seconds(items)
    rows.append((name, len(items), changed, f"{sum(item.work.size for item in items) / taken / 1e6:.1f}"))
print_table(("Data", "Items", "Changed", "Million characters a second"), rows)

text = "".join(
    message.content
    for item in read_items(public_data("agents/coding.jsonl"))
    for message in item.work.messages
)
tenth, whole = (
    seconds([Item(Work("a", output=text[:1_000_000] * times), Location(""))])[0] for times in (1, 10)
)
print(f"\nAn item of 10 million characters takes {whole / tenth:.1f} times as long as one of a million.")
