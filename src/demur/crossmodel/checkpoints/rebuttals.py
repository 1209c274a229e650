"""A rebuttal answers each driver from the material on file. Reassurance is refused."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from posixpath import basename

from demur.core.errors import InputError
from demur.crossmodel.checkpoints.comparison import Checkpoint, Rebuttal
from demur.crossmodel.material import Document

LEAST_WORDS = 3
"""Of a quotation, and of the argument around it."""
_QUOTATION = re.compile(r"[\"“«]([^\"“”«»]+)[\"”»]|(?<!\w)['‘](.{1,1000}?)['’](?!\w)")
_HOW = 'quote it ("three words or more") or name a place as FILE:LINE'


def checked_rebuttal(checkpoint: Checkpoint, texts: Sequence[str]) -> tuple[Rebuttal, ...]:
    drivers = checkpoint.contested
    if not drivers:
        raise InputError(f"checkpoint {checkpoint.id} has nothing to rebut: the other model did not diverge")
    if len(texts) < len(drivers):
        raise InputError(f"driver {len(texts) + 1} has no answer: {drivers[len(texts)]}")
    if len(texts) > len(drivers):
        raise InputError(f"there are {len(texts)} answers to {len(drivers)} drivers; give one for each")
    if len({_plain(text) for text in texts}) < len(texts):
        raise InputError("two answers are the same; each driver needs its own")
    return tuple(
        Rebuttal(driver, text, _cites(number, text, checkpoint.material))
        for number, (driver, text) in enumerate(zip(drivers, texts, strict=True), 1)
    )


def line_at(place: str, material: Sequence[Document]) -> str:
    """The text at one of an answer's `cites`."""
    name, _, line = place.rpartition(":")
    return next(document for document in material if document.name == name).text.split("\n")[int(line) - 1]


def _cites(number: int, text: str, material: Sequence[Document]) -> tuple[str, ...]:
    places, argument = [], _QUOTATION.sub(" ", text)
    for document in material:
        pointer = _pointer_to(document, material)
        lines = document.text.split("\n")
        for line in map(int, pointer.findall(argument)):
            if not (0 < line <= len(lines) and lines[line - 1].strip()):
                raise InputError(f"answer {number} cites {document.name}:{line}, where no material stands")
            places.append(f"{document.name}:{line}")
        argument = pointer.sub(" ", argument)
    for double, single in _QUOTATION.findall(text):
        if len((quotation := _plain(double or single)).split()) >= LEAST_WORDS:
            places += filter(None, (_place_of(quotation, document) for document in material))
    if not places:
        raise InputError(f"answer {number} cites nothing in the material on file; {_HOW}")
    if len(_plain(argument).split()) < LEAST_WORDS:
        raise InputError(f"answer {number} only cites; say how that meets the driver")
    return tuple(dict.fromkeys(places))


def _pointer_to(document: Document, material: Sequence[Document]) -> re.Pattern[str]:
    """By its path, or by its name alone where no other document shares that."""
    short = basename(document.name)
    unique = sum(basename(other.name) == short for other in material) == 1
    names = "|".join(map(re.escape, [document.name, short] if unique else [document.name]))
    return re.compile(rf"(?<![\w./-])(?:\./)?(?:{names})(?::L?|#L|,? lines? )(\d{{1,9}})")


def _place_of(quotation: str, document: Document) -> str | None:
    """Case, punctuation and line breaks may differ."""
    lines = [f" {plain}" if (plain := _plain(line)) else "" for line in document.text.split("\n")]
    at = ("".join(lines) + " ").find(f" {quotation} ")
    return f"{document.name}:{bisect_right(list(accumulate(map(len, lines))), at) + 1}" if at >= 0 else None


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
