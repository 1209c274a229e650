"""Markdown: pandoc's citation keys, and the numbered lists, footnotes and links of research reports."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Fragment, Row, Table
from demur.manuscripts.readers import bibtex, csl
from demur.manuscripts.readers.draft import Block, Draft, Kind
from demur.manuscripts.readers.latex.text import plain_text
from demur.manuscripts.readers.lists import looks_like_reference
from demur.manuscripts.readers.locate import locate
from demur.references.parsing import marks
from demur.references.parsing.freetext import parse_reference
from demur.references.parsing.identifiers import URL
from demur.references.parsing.order import row_as_labelled_lines

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[\w#])(.*?\n)(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_SETTING = r"^{}:(.*(?:\n(?:[ \t-].*)?$)*)"
_DATABASE = re.compile(r"""[^\s"'\[\],][^\n"'\[\],]{0,200}?\.(?:bib|json)\b""")
_FOOTNOTE = re.compile(r"^ {0,3}\[(\^[^\]\s]{1,50}|\d{1,4})\]:(.*(?:\n {2,}\S.*)*)", re.MULTILINE)
_NOTE_MARK = re.compile(r"\[\^([^\]\s]{1,50})\]")
_KEY = r"(?<![\w/.@])-?@(?:\{([^{}\s]{1,200})\}|(\w(?:\w|[:.#$%&+?/-](?=\w))*))"
_KEYS = re.compile(rf"\[(?=[^\[\]@]{{0,200}}(?<![\w/.])@)[^\[\]]{{1,3000}}\]|{_KEY}")
_CROSS_REFERENCE = re.compile(r"(?:fig|tbl|tab|sec|eq|lst|thm)[:-]", re.IGNORECASE)
_MATHS = re.compile(r"\$\$[^$]{1,3000}\$\$|\$(?![\s$])[^$]{1,500}(?<![\s\\])\$(?!\d)|\\\([^\n]{1,500}?\\\)")
_SCRIPT = re.compile(r"<(su[pb])>([^<>]{0,400})</\1>|(?<!\[)\^([^\s^\[\]]{1,30})\^|(?<=\w)~([\w,.]{1,12})~")
_LATEX_CITE = re.compile(r"\\cite[pt]?\{([^{}]{1,1000})\}")
_ATTRIBUTES = re.compile(r"\{[#.-][^{}\n]{0,100}\}|^:::+.*", re.MULTILINE)


def read(path: Path) -> Draft:
    draft = Draft(str(path), links_cite=True)
    text = marks.visible(files.read_text(path))
    if front := _FRONT_MATTER.match(text):
        _read_front_matter(front[1], path, draft, has_keys=bool(re.search(rf"{_KEY}|@\*|\\cite", text)))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    if not draft.library and re.search(r"\[-?@\w", text):
        for beside in sorted(path.parent.glob("*.bib")):
            _read_database(beside.name, path, draft)
    _Page(draft).read(text)
    return draft


def _read_front_matter(settings: str, path: Path, draft: Draft, *, has_keys: bool) -> None:
    def setting(name: str) -> str:
        match = re.search(_SETTING.format(name), settings, re.MULTILINE)
        return match[1] if match else ""

    top = Location(draft.file, 1)
    for name in _DATABASE.findall(setting("bibliography")) if has_keys else ():
        _read_database(name.lstrip("- "), path, draft)
    draft.also_cited += [Fragment(key, top) for key in re.findall(r"@(\*|\w[\w:.-]*)", setting("nocite"))]
    if abstract := setting("abstract").strip(" \n|>\"'"):
        draft.add(Kind.HEADING, "Abstract", top)
        draft.add(
            Kind.PARAGRAPH, abstract, Location(draft.file, settings.partition("abstract:")[0].count("\n") + 2)
        )
        draft.blocks.append(Block(Kind.HEADING, "", (top,)))


def _read_database(name: str, manuscript: Path, draft: Draft) -> None:
    top = Location(draft.file, 1)
    path = locate(name, [manuscript.parent], "", top)
    if path is None:
        raise InputError(f"the bibliography {name} was not found", top)
    database = (csl if path.suffix == ".json" else bibtex).read(path)
    draft.library += database.references
    draft.notes += database.notes


def _maths(state: StateInline, silent: bool) -> bool:
    """An inline rule, so that a formula's * and _ are never taken for emphasis."""
    match = _MATHS.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("maths", "", 0).content = match[0]
    state.pos = match.end()
    return True


class _Page:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._parser.inline.ruler.before("escape", "maths", _maths)
        self._numbers: list[int] = []
        self._notes: set[str] = set()
        self._remarks: set[str] = set()
        self._keys = {entry.key.casefold() for entry in draft.library}

    def read(self, text: str) -> None:
        text, remarks = self._take_footnotes(text)
        tokens = iter(self._parser.parse(text))
        kind, level, label = Kind.PARAGRAPH, 1, ""
        for token in tokens:
            if token.type == "table_open":
                self._table(tokens)
            elif token.type == "heading_open":
                kind, level = Kind.HEADING, int(token.tag[1])
            elif "list" in token.type:
                kind, label = self._list(token)
            elif token.type in ("inline", "html_block") and token.map:
                first = token.map[0] + 1
                content = self._inline(token.children, first) if token.children else self._html(token)
                lines = [Location(self._draft.file, line) for line in range(first, token.map[1] + 1)]
                if content.strip():
                    self._draft.blocks.append(Block(kind, label + content, lines, level))
                    self._draft.offer_caption(content, lines[0])
                kind, label = Kind.PARAGRAPH, ""
        self._draft.blocks[:0] = remarks

    def _list(self, token: Token) -> tuple[Kind, str]:
        """Items may all be typed as "1.". What is nested in a numbered item belongs to it."""
        if token.type.endswith("list_open"):
            self._numbers.append(0)
        elif token.type.endswith("list_close"):
            self._numbers.pop()
        elif token.type == "list_item_open" and not any(self._numbers[:-1]):
            if not token.info:
                return Kind.ITEM, ""
            self._numbers[-1] = max(int(token.info), self._numbers[-1] + 1)
            return Kind.ITEM, f"{self._numbers[-1]}. "
        return Kind.PARAGRAPH, ""

    def _take_footnotes(self, text: str) -> tuple[str, list[Block]]:
        """A note that names a source is a reference. Any other is a remark, and is read as text."""
        remarks = []
        line, position = 1, 0
        for note in _FOOTNOTE.finditer(text):
            line, position = line + text.count("\n", position, note.start()), note.start()
            location = Location(self._draft.file, line)
            content = self._inline(self._parser.parseInline(note[2])[0].children or [], line)
            if note[1].isdecimal() or (looks_like_reference(content) and not self._draft.library):
                self._notes.add(note[1].lstrip("^"))
                self._draft.references.append(parse_reference(content, note[1].lstrip("^"), location))
            else:
                remarks.append(Block(Kind.PARAGRAPH, content, (location,)))
                self._remarks.add(note[1].lstrip("^"))
        return _FOOTNOTE.sub(lambda note: "\n" * note[0].count("\n"), text), remarks

    def _table(self, tokens: Iterator[Token]) -> None:
        rows: list[tuple[list[str], int]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append(([], token.map[0] + 1 if token.map else 1))
            elif token.type == "inline":
                rows[-1][0].append(self._inline(token.children or [], rows[-1][1]))
        filled = tuple(Row(tuple(cells), Location(self._draft.file, line)) for cells, line in rows)
        self._draft.tables.append(Table(self._draft.caption_above(), filled))
        for row in filled[1:]:
            entry = row_as_labelled_lines(filled[0].cells, row.cells)
            self._draft.add(Kind.ITEM, entry or "", row.location)

    def _html(self, token: Token) -> str:
        if token.content.lstrip().startswith(("<!--", "<script", "<style")):
            return ""
        return self._inline(self._parser.parseInline(token.content)[0].children or [], 1)

    def _inline(self, tokens: Sequence[Token], line: int) -> str:
        pieces: list[str] = []
        start, address = 0, ""
        for token in tokens:
            if token.type == "link_open":
                start, address = len(pieces), str(token.attrs["href"])
            elif token.type == "link_close":
                pieces[start:] = [_link("".join(pieces[start:]), address)]
            else:
                pieces.append(self._piece(token, line))
        text = _SCRIPT.sub(_script, _ATTRIBUTES.sub("", "".join(pieces)))
        text = _NOTE_MARK.sub(self._note, _KEYS.sub(self._cite, re.sub("</?su[pb]>", "", text)))
        return _LATEX_CITE.sub(lambda match: marks.cite(match[1].split(",")), text).replace(marks.BREAK, "")

    def _piece(self, token: Token, line: int) -> str:
        if token.type in ("softbreak", "hardbreak"):
            return "\n"
        if token.type == "maths":
            return plain_text(token.content, Location(self._draft.file, line)) + "\n" * token.content.count(
                "\n"
            )
        if token.type == "html_inline":
            return (
                token.content if re.fullmatch("</?su[pb]>", token.content) else " " * ("<br" in token.content)
            )
        if token.type == "code_inline":
            return re.sub(r"[@\[^]", rf"\g<0>{marks.BREAK}", token.content)
        if token.type == "image":
            return self._inline(token.children or [], line)
        return token.content

    def _cite(self, match: re.Match[str]) -> str:
        """Without brackets, @name is a citation only in a paper that has a bibliography."""
        keys = [braced or bare for braced, bare in re.findall(_KEY, match[0])]
        keys = [key for key in keys if key.casefold() in self._keys or not _CROSS_REFERENCE.match(key)]
        bracketed = match[0].startswith("[")
        if not keys or not (bracketed or self._keys):
            return match[0]
        return marks.cite(keys, named=not bracketed) + "\n" * match[0].count("\n")

    def _note(self, match: re.Match[str]) -> str:
        if match[1] in self._remarks:
            return ""
        return marks.cite([match[1]]) if match[1] in self._notes else match[0]


def _link(label: str, address: str) -> str:
    """A label that is only a number or the address itself is no part of the sentence."""
    if not URL.match(address):
        return f"[{label}]" if label.isdecimal() else label
    if re.fullmatch(r"\[?\^?\d{1,3}\]?", label):
        return marks.link(address)
    return label + marks.link(address)


def _script(match: re.Match[str]) -> str:
    content = match[2] or match[3] or match[4] or ""
    if "[" in content or marks.LINK in content:
        return content
    return marks.raised(content) if match[1] == "sup" or match[3] else marks.lowered(content)
