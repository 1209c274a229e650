"""What a run would send, and roughly what that would take."""

from collections import defaultdict
from collections.abc import Sequence

from demur.core.items import Json
from demur.core.runs import counted
from demur.outbound import Withheld
from demur.outbound.consent import Destination
from demur.reports.terminal import Page

CHARS_PER_TOKEN = 4


def dry_run_json(withheld: Sequence[Withheld]) -> Json:
    destinations = [
        {
            "host": destination.host,
            "recipient": destination.recipient,
            "content": destination.content,
            "calls": len(payloads),
            "tokens": _tokens(payloads),
            "payloads": payloads,
        }
        for destination, payloads in _by_destination(withheld).items()
    ]
    tokens = _tokens([request.payload for request in withheld])
    return {"dry_run": True, "calls": len(withheld), "tokens": tokens, "destinations": destinations}


def draw_dry_run(page: Page, withheld: Sequence[Withheld]) -> None:
    for destination, payloads in _by_destination(withheld).items():
        page.heading(f"Would send {destination}")
        page.line(
            f"{counted(len(payloads), 'call')}, about {_tokens(payloads):,} input tokens. The first:", 2
        )
        page.block(payloads[0][:2000] + (" …" if len(payloads[0]) > 2000 else ""), 4, "dim")
        page.blank()
    tokens = _tokens([request.payload for request in withheld])
    page.heading(
        f"Dry run: nothing was sent. In all {counted(len(withheld), 'call')}, about {tokens:,} input tokens."
    )
    if withheld:
        page.line("With --format json, every payload is given in full.", style="dim")


def _by_destination(withheld: Sequence[Withheld]) -> dict[Destination, list[str]]:
    payloads = defaultdict(list)
    for request in withheld:
        payloads[request.destination].append(request.payload)
    return payloads


def _tokens(payloads: Sequence[str]) -> int:
    return -(-sum(map(len, payloads)) // CHARS_PER_TOKEN)
