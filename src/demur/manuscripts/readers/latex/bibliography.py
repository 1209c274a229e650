"""Printed bibliographies: `thebibliography`, and the .bbl that biblatex writes."""

import re
from collections.abc import Iterator

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.bibtex import from_bibtex
from demur.manuscripts.readers.latex.stream import Stream
from demur.manuscripts.readers.latex.text import Typesetter
from demur.manuscripts.readers.latex.tokens import Token, source_of
from demur.references.parsing.freetext import parse_reference

BIBLATEX_ENTRY = re.compile(r"^[ \t]*\\entry\{([^{}]+)\}\{(\w*)\}", re.MULTILINE)
_FIELD = re.compile(r"^[ \t]*\\field\{(\w+)\}\{(.*)\}[ \t]*$", re.MULTILINE)
_VERBATIM = re.compile(r"\\verb\{(\w+)\}\n((?:[ \t]*\\verb .*\n)+)")
_NAME_PART = re.compile(r"^[ \t]*(family|given|prefix)=\{(.*)\},?%?$", re.MULTILINE)


def read_items(tokens: list[Token], typesetter: Typesetter) -> Iterator[Reference]:
    """What stands before the first item is the style's own programming, and is passed over."""
    starts = [index for index, token in enumerate(tokens) if token.text == "\\bibitem"]
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        stream = Stream(tokens[start + 1 : end])
        stream.option()
        key = source_of(stream.argument())
        yield parse_reference(typesetter.text(stream.pending[::-1]), key, tokens[start].at)


def read_biblatex(text: str, file: str) -> Iterator[Reference]:
    """The file lists an entry again for each way of sorting."""
    entries = list(BIBLATEX_ENTRY.finditer(text))
    seen = set()
    line, position = 1, 0
    for entry, end in zip(entries, [*(entry.start() for entry in entries[1:]), len(text)], strict=False):
        line, position = line + text.count("\n", position, entry.start()), entry.start()
        if entry[1] in seen:
            continue
        seen.add(entry[1])
        body = text[entry.end() : end]
        fields = dict(_FIELD.findall(body))
        fields |= {name: re.sub(r"\s*\\verb |\n", "", lines) for name, lines in _VERBATIM.findall(body)}
        fields["author"] = " and ".join(_authors(body))
        yield from_bibtex(entry[1], entry[2], fields, Location(file, line))


def _authors(body: str) -> Iterator[str]:
    _, found, rest = body.partition("\\name{author}")
    names = re.split(r"\\(?:name|list|strng|field)\{", rest, maxsplit=1)[0] if found else ""
    for person in names.split("hash=")[1:]:
        parts = dict(_NAME_PART.findall(person))
        if parts:
            family = f"{parts.get('prefix', '')} {parts.get('family', '')}".strip()
            yield f"{{{family}}}, {{{parts.get('given', '')}}}"
    if "\\true{moreauthor}" in body:
        yield "others"
