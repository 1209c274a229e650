"""The numbers in a folder of result files: JSON, JSON LineIndex, CSV, TSV and logs."""

import csv
import io
import json
import math
import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.unread import Unread
from demur.files import read_text
from demur.manuscripts.scanning import Recorded

Names = tuple[str, ...]
Entry = tuple[float, int, Names]
"""A value, its line, and its names within the file."""

_NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d+)?|\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_CELL = re.compile(rf"[$€£]?({_NUMBER})\s?%?(?:\s?(?:±|\+/?-|\()\s?({_NUMBER})%?\)?)?")
_NO_LABEL = re.compile(rf"{_CELL.pattern}|(?i:nan|-?inf|n/?a|null|#.*)")
_LOGGED = re.compile(rf"(?:\b([A-Za-z][\w@/-]{{0,60}})[\"']?\s{{0,3}}[:=\s]\s{{0,9}})?(?<![\w.-])({_NUMBER})")
_LOGGED_LABEL = re.compile(r"\w(?:=|[\"']: [\"'])([A-Za-z][\w.-]{0,60})")
_SPREADSHEET_NUMBER = re.compile(r"-?\d+(?:[ '.,]\d{3}){0,6}(?:[.,]\d+)?(?: ?%|[eE][-+]?\d+)?")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SEPARATORS = "\t;,|"


@dataclass(frozen=True, slots=True)
class ResultFiles:
    recorded: list[Recorded]
    files: int
    unread: list[Unread]


def read_results(folder: Path) -> ResultFiles:
    """A file that cannot be read stays unchecked, and the rest are read: a crashed run may have left it."""
    recorded: list[Recorded] = []
    unread: list[Unread] = []
    files, room = 0, limits.RESULT_VALUES
    for path in _result_files(folder):
        inner = path.relative_to(folder if folder.is_dir() else folder.parent)
        try:
            found = _read_file(path, (*inner.parent.parts, inner.stem), room + 1)
        except InputError as error:
            remedy = "mend it, or move it out of the folder of results"
            problem, place = f"a result file was not read: {error}", Location(str(path))
            unread.append(Unread("unreadable-results", problem, remedy, place, inner.as_posix()))
            continue
        recorded += found
        files += 1
        room -= sum(len(each.values) for each in found)
        if room < 0:
            problem = f"more than {limits.RESULT_VALUES:,} numbers; name a folder with only the final results"
            raise InputError(problem, Location(str(folder)))
    if not recorded:
        problem = f"no numbers were found in files ending in {', '.join(_READERS)}"
        raise InputError(unread[0].problem if unread else problem, Location(str(folder)))
    return ResultFiles(recorded, files, unread)


def _result_files(folder: Path) -> list[Path]:
    if not folder.exists():
        raise InputError("no such folder of results", Location(str(folder)))
    paths = [folder] if folder.is_file() else sorted(folder.rglob("*"))
    return [
        path
        for path in paths
        if path.suffix.lower() in _READERS
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def _read_file(path: Path, outer: Names, room: int) -> list[Recorded]:
    entries = (entry for entry in _READERS[path.suffix.lower()](read_text(path)) if math.isfinite(entry[0]))
    series: dict[Names, tuple[array[float], array[int]]] = defaultdict(lambda: (array("d"), array("I")))
    try:
        for value, line, names in islice(entries, room):
            values, lines = series[names]
            values.append(value)
            lines.append(line)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", Location(str(path), error.lineno)) from error
    except (csv.Error, RecursionError, ValueError, OverflowError) as error:
        raise InputError(str(error), Location(str(path))) from error
    file = str(path)
    return [Recorded(file, outer + names, values, lines) for names, (values, lines) in series.items()]


def _json(text: str) -> Iterator[Entry]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        yield from _json_lines(text)
    else:
        yield from _walk(document, 0, ())


def _json_lines(text: str) -> Iterator[Entry]:
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    line, start, end = 1, 0, 0
    while (gap := space.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        record, end = decoder.raw_decode(text, start)
        yield from _walk(record, line, ())


def _walk(node: object, line: int, names: Names) -> Iterator[Entry]:
    if len(names) > limits.NESTING:
        raise ValueError("nested too deeply")
    if isinstance(node, dict):
        labels = _labels([value for value in node.values() if isinstance(value, str)])
        for key, value in node.items():
            yield from _walk(value, line, (*names, *labels, key))
    elif isinstance(node, list):
        for value in node:
            yield from _walk(value, line, names)
    elif isinstance(node, str):
        yield from _cell(node, line, names)
    elif isinstance(node, int | float) and not isinstance(node, bool):
        yield float(node), line, names


def _table(text: str) -> Iterator[Entry]:
    """The header is the first row that is as wide as the rows below it; a title may stand above."""
    opening = text[:20_000].split("\n")
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in opening))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    comma_is_decimal = separator == ";" and bool(re.search(r"\d,(?:\d\d?|\d{4,})\b|\b0,\d", text))
    header: list[str] = []
    in_body = False
    for row in reader:
        cells = [_respelt(cell, comma_is_decimal) for cell in row]
        numeric = any(_CELL.fullmatch(cell) for cell in cells)
        if not in_body and not numeric and sum(map(bool, cells)) >= sum(map(bool, header)):
            header = cells
            continue
        in_body |= numeric
        labels = _labels(cells)
        for place, cell in enumerate(cells):
            yield from _cell(cell, reader.line_num, (*labels, *header[place : place + 1]))


def _respelt(cell: str, comma_is_decimal: bool) -> str:
    """Gives a number with a decimal point and no grouping, as a spreadsheet in any locale meant it."""
    cell = unicodedata.normalize("NFKC", cell).strip()
    if not _SPREADSHEET_NUMBER.fullmatch(cell):
        return cell
    cell = re.sub("[ ']", "", cell)
    if comma_is_decimal:
        return re.sub(r"\.(?=\d{3}(?:[.,]|$))", "", cell).replace(",", ".")
    return cell if _CELL.fullmatch(cell) and not cell.startswith("0,") else cell.replace(",", ".")


def _log(text: str) -> Iterator[Entry]:
    for line, words in enumerate(_COLOUR.sub("", text).split("\n"), 1):
        labels = _labels(_LOGGED_LABEL.findall(words))
        for name, number in _LOGGED.findall(words):
            yield float(number.replace(",", "")), line, (*labels, name) if name else labels


def _labels(texts: list[str]) -> Names:
    """Gives the words that stand beside a record's numbers, such as its model and data set."""
    return tuple(text for text in texts if 0 < len(text) <= 60 and not _NO_LABEL.fullmatch(text))[:6]


def _cell(text: str, line: int, names: Names) -> Iterator[Entry]:
    if found := _CELL.fullmatch(text.strip().replace("−", "-")):
        yield from ((float(number.replace(",", "")), line, names) for number in found.groups() if number)


_READERS: dict[str, Callable[[str], Iterator[Entry]]] = {
    ".json": _json,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".csv": _table,
    ".tsv": _table,
    ".log": _log,
    ".out": _log,
    ".txt": _log,
}
