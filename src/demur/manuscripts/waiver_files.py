"""Reads and extends the TOML files in which findings are waived."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from demur import files
from demur.core import limits
from demur.core.entries import Entry
from demur.core.errors import InputError
from demur.core.evidence import Finding
from demur.core.location import Location
from demur.manuscripts.waivers import FINGERPRINT_DIGITS, Waiver
from demur.reports.terminal import one_line

_KEYS = ("finding", "reason", "text", "found")
"""The last two only tell a reader what the waiver is about."""
_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*waiver[ \t]*\]\]", re.MULTILINE)
_FINGERPRINT = re.compile(f"[0-9a-f]{{{FINGERPRINT_DIGITS}}}")
_OPENING = "# These count only when a check names this file with --waivers.\n"
_QUOTED_CHARS = 300


def waiver_file_of(manuscript: str) -> Path:
    return Path(manuscript).with_suffix(".waivers.toml")


def unnamed_file_notes(manuscript: str, named: Iterable[Path]) -> Iterator[str]:
    """Such a file may have come from the authors, who do not choose what is checked."""
    beside = waiver_file_of(manuscript)
    if beside.is_file() and not any(map(beside.samefile, named)):
        yield f"The waivers in {beside} were not applied. Name that file with --waivers if you accept them."


def read_waivers(path: Path) -> list[Waiver]:
    text = files.read_text(path, limits.CONFIG_BYTES)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        at = re.search(r"line (\d+)", str(error))
        raise InputError(
            f"not valid TOML: {error}", Location(str(path), int(at[1]) if at else None)
        ) from error
    tables = document.pop("waiver", [])
    if document or not isinstance(tables, list):
        raise InputError("a file of waivers holds only [[waiver]] tables", Location(str(path)))
    lines, line, position = [], 1, 0
    for header in _HEADER.finditer(text):
        line, position = line + text.count("\n", position, header.start()), header.start()
        lines.append(line)
    return [
        _waiver(table, Location(str(path), lines[place] if len(lines) == len(tables) else None))
        for place, table in enumerate(tables)
    ]


def _waiver(table: object, at: Location) -> Waiver:
    if not isinstance(table, dict) or not all(isinstance(value, str) for value in table.values()):
        raise InputError("each value of a waiver must be text in quotation marks", at)
    if unknown := [key for key in table if key not in _KEYS]:
        raise InputError(f"a waiver has no key {unknown[0]!r}; it has {', '.join(_KEYS)}", at)
    if not _FINGERPRINT.fullmatch(fingerprint := table.get("finding", "").strip().lower()):
        raise InputError("`finding` must be a finding's fingerprint; `demur waive ID` writes it", at)
    if not (reason := one_line(table.get("reason", ""))):
        raise InputError("a waiver needs a `reason`", at)
    return Waiver(fingerprint, reason, str(at))


def add_waivers(path: Path, entry: Entry, findings: Sequence[Finding], reason: str) -> list[Finding]:
    """Gives the findings that the file did not waive yet. What it already holds is kept byte for byte."""
    if not reason.strip():
        raise InputError("a waiver needs a reason")
    known = {waiver.fingerprint for waiver in read_waivers(path)} if path.exists() else set()
    if not (added := [found for found in findings if found.fingerprint not in known]):
        return []
    before = files.read_bytes(path) if path.exists() else _OPENING.encode()
    tables = ""
    for found in added:
        about = (entry.text, f"{found.probe}: {found.message}")
        values = (found.fingerprint, one_line(reason), *(one_line(text, _QUOTED_CHARS) for text in about))
        # A line of text as JSON is also a string of TOML.
        pairs = (
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
            for key, value in zip(_KEYS, values, strict=True)
        )
        tables += "\n[[waiver]]\n" + "".join(pairs)
    with files.writing(path, binary=True) as file:
        file.write(before + tables.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode())
    return added
