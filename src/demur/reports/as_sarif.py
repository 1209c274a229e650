"""SARIF 2.1.0, for code scanning and editors. It lists what did not pass."""

import json
import zlib
from collections import Counter
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import IO
from urllib.parse import quote

from demur.core.entries import Entry
from demur.core.items import Json
from demur.core.location import Location
from demur.core.routing import Outcome
from demur.reports.attention import NOTHING_CHECKED, account, open_entries, waiver_lines
from demur.reports.explanations import telling_findings
from demur.reports.run import RunReport
from demur.reports.terminal import one_line
from demur.reports.text import TITLES

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {Outcome.REJECT: "error", Outcome.REVIEW: "warning", Outcome.UNCHECKED: "note"}
# GitHub refuses a file with more results than this, or of more than 10 MB when it is compressed.
MOST_RESULTS = 25_000
MOST_COMPRESSED_BYTES = 9_000_000


def write_sarif(report: RunReport, file: IO[str]) -> None:
    """The results come first, so that the rules that they use can be gathered on the way."""
    rules: dict[str, Json] = {}
    file.write(f'{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"results": [')
    uses, compressor, compressed = Counter[str](), zlib.compressobj(), 0
    for entry in islice(open_entries(report), MOST_RESULTS):
        rule = _rule(entry)
        rules[rule["id"]] = rule
        separator = ",\n" if uses else "\n"
        uses[entry.item_key] += 1
        result = json.dumps(_result(entry, rule["id"], uses[entry.item_key]))
        file.write(separator + result)
        compressed += len(compressor.compress(result.encode()))
        if compressed > MOST_COMPRESSED_BYTES:
            break
    notes = [*report.notes] if report.summary else [*report.notes, NOTHING_CHECKED]
    notes += waiver_lines(report)
    if left_out := report.summary.total() - report.summary[Outcome.PASS] - uses.total():
        notes.append(f"Left out to stay within the limits of code scanning: the {left_out:,} least urgent.")
    rest = {
        "tool": {"driver": {"name": "demur", "version": version("demur"), "rules": list(rules.values())}},
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(note)} for note in notes
                ],
            }
        ],
        "properties": {"run": report.run, "summary": {name: report.summary[name] for name in Outcome}},
    }
    file.write(f"\n], {json.dumps(rest)[1:]}]}}\n")


def _rule(entry: Entry) -> Json:
    cause = one_line(next((finding.probe for finding in telling_findings(entry)), entry.route.reasons[0]))
    return {
        "id": f"{entry.outcome}/{cause}",
        "shortDescription": _message(f"{TITLES[entry.outcome]}: {cause}"),
        "defaultConfiguration": {"level": LEVELS[entry.outcome]},
    }


def _result(entry: Entry, rule: str, occurrence: int) -> Json:
    first, *others = account(entry)
    return {
        "ruleId": rule,
        "level": LEVELS[entry.outcome],
        "message": _message(f"{entry.id}: {first}", *others),
        "locations": [{"physicalLocation": _place(entry.location)}],
        # GitHub reads this key alone. Left to itself it hashes the line, which many items can share.
        "partialFingerprints": {
            "primaryLocationLineHash": f"{entry.item_key[:16]}:{occurrence}",
            "demurItem/v1": entry.item_key,
        },
        "properties": {
            "id": entry.id,
            "kind": entry.kind,
            "class": entry.item_class,
            "outcome": entry.outcome,
        },
    }


def _message(*lines: str) -> Json:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link."""
    text = "\n".join(map(one_line, lines))
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _place(location: Location) -> Json:
    path, here = Path(location.file).absolute(), Path.cwd()
    uri = quote(path.relative_to(here).as_posix()) if path.is_relative_to(here) else path.as_uri()
    return {"artifactLocation": {"uri": uri}, "region": {"startLine": location.line or 1}}
