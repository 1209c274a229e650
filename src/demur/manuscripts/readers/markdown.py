"""Markdown: pandoc's citation keys, and the numbered lists, footnotes and links of research reports."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from demur import files
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Caption, Concealment, Fragment, Row, Table
from demur.manuscripts.readers import bibtex, csl
from demur.manuscripts.readers.accounting import holds_result, reads_as_prose, unread
from demur.manuscripts.readers.draft import Block, BlockKind, Cell, Draft, grid
from demur.manuscripts.readers.footnotes import works_in
from demur.manuscripts.readers.html import hides, read_html
from demur.manuscripts.readers.latex.text import plain_text
from demur.manuscripts.readers.lists import describes_work, looks_like_reference
from demur.manuscripts.readers.locate import locate
from demur.references.parsing import marks
from demur.references.parsing.identifiers import URL
from demur.references.parsing.order import row_as_labelled_lines

Place = Callable[[int], Location]
"""Where a line of the text stands in the user's file."""

_FRONT_MATTER = re.compile(
    r"""
    \s* --- [ \t]* \n (?= [\w\#] )
    ( (?: (?: [\w"'.-]+ (?:\ [\w-]+){0,2} [ \t]* : | [ \t\#\]}-] (?!--) ) [^\n]* \n | \n )*+ )
    (?: --- | \.\.\. ) [ \t]* $
    """,
    re.VERBOSE | re.MULTILINE,
)
"""Settings alone. Prose between two rules is no front matter."""
_SETTING = r"^{}:(.*(?:\n(?:[ \t-].*)?$)*)"
_DATABASE = re.compile(r"""[^\s"'\[\],][^\n"'\[\],]{0,200}?\.(?:bib|json)\b""")
_FOOTNOTE = re.compile(r"^ {0,3}\[(\^[^\]\s]{1,50}|\d{1,4})\]:(.*(?:\n {2,}\S.*)*)", re.MULTILINE)
_NOTE_MARK = re.compile(r"\[\^([^\]\s]{1,50})\]")
_KEY = r"(?<![\w/.@])-?@(?:\{([^{}\s]{1,200})\}|(\w(?:\w|[:.#$%&+?/-](?=\w))*))"
_KEYS = re.compile(rf"\[(?=[^\[\]@]{{0,200}}(?<![\w/.])@)[^\[\]]{{1,3000}}\]|{_KEY}")
_CROSS_REFERENCE = re.compile(r"(?:fig|tbl|tab|sec|eq|lst|thm)[:-]", re.IGNORECASE)
_MATHS = re.compile(r"\$\$[^$]{1,3000}\$\$|\$(?![\s$])[^$]{1,500}(?<![\s\\])\$(?!\d)|\\\([^\n]{1,500}?\\\)")
_WORDS_IN_ANGLES = re.compile(r"<(?!\w+ (?:hidden|open|controls)>)[A-Za-z]{4,}(?: [A-Za-z]+)+>")
"""As in <institution name>. That is a valid tag, but real ones seldom have attributes without values."""
_SCRIPT = re.compile(r"<(su[pb])>([^<>]{0,400})</\1>|(?<!\[)\^([^\s^\[\]]{1,30})\^|(?<=\w)~([\w,.]{1,12})~")
_LATEX_CITE = re.compile(r"\\cite[pt]?\{([^{}]{1,1000})\}")
_ATTRIBUTES = re.compile(r"\{[#.-][^{}\n]{0,100}\}|^:::+ *(?:\{[^\n]*\}|[\w-]*) *:*$", re.MULTILINE)
_TARGET = re.compile(r"(?:[{\s]#|label: *|\{r +)((fig|tbl)[:-][\w:-]*\w)")
"""Of a cross-reference in Quarto or pandoc-crossref: {#fig-map}, or `#| label: tbl-means`."""
_INCLUDE = re.compile(r"""\{\{< *include [^>]*>\}\}|^ *```+ *\{r[^}\n]*\bchild *=[^}\n]*\}""", re.MULTILINE)
_NEVER_CLOSED = re.compile(
    r"<!--(?!.*-->)|<(script|style|pre|textarea)\b(?!.*</\1)|<[?!](?!.*>)", re.I | re.S
)
_TEXT_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext", ""})
_DEEPEST_FENCE = 5


def read(path: Path) -> Draft:
    return read_markdown(files.read_text(path), path, lambda line: Location(str(path), line))


def read_markdown(text: str, path: Path, at: Place) -> Draft:
    draft = Draft(str(path), links_cite=True)
    text = marks.visible(text)
    if front := _FRONT_MATTER.match(text):
        _read_front_matter(front[1], path, draft, has_keys=bool(re.search(rf"{_KEY}|@\*|\\cite", text)))
        text = "\n" * front[0].count("\n") + text[front.end() :]
    if not draft.library and re.search(r"\[-?@\w", text):
        for beside in sorted(path.parent.glob("*.bib")):
            _read_database(beside.name, path, draft)
    _Page(draft, at).read(text)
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
        draft.add(BlockKind.HEADING, "Abstract", top)
        draft.add(
            BlockKind.PARAGRAPH,
            abstract,
            Location(draft.file, settings.partition("abstract:")[0].count("\n") + 2),
        )
        draft.blocks.append(Block(BlockKind.HEADING, "", (top,)))
    for other in re.finditer(_SETTING.format(r"(?!abstract)\w[^:\n]*"), settings, re.MULTILINE):
        if holds_result(other[0]):
            line = settings.count("\n", 0, other.start()) + 2
            draft.add(BlockKind.PARAGRAPH, other[0], Location(draft.file, line))
    if listed := setting("references").strip():
        problem = "the references in the front matter were not read"
        draft.unread.append(unread("unread-list", problem, "move them to a .bib file", top, listed))


def _read_database(name: str, manuscript: Path, draft: Draft) -> None:
    top = Location(draft.file, 1)
    path = locate(name, [manuscript.parent], "", top)
    if path is None:
        raise InputError(f"the bibliography {name} was not found", top)
    if path.suffix == ".json":
        draft.library += csl.read(path).references
    else:
        bibtex.add_library(draft, files.read_text(path), Location(str(path), 1))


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
    def __init__(self, draft: Draft, at: Place) -> None:
        self._draft, self._at = draft, at
        self._parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        self._parser.inline.ruler.before("escape", "maths", _maths)
        self._numbers: list[int] = []
        self._notes: dict[str, list[str]] = {}
        """The keys of the works that each footnote names."""
        self._keys = {entry.key.casefold() for entry in draft.library} | set(map(str.casefold, draft.damaged))
        self._targets: dict[str, str] = {}
        self._line = 1

    def read(self, text: str) -> None:
        self._declared_floats(text)
        for include in _INCLUDE.finditer(text):
            at = self._at(text.count("\n", 0, include.start()) + 1)
            remedy = "check that file too, or check the rendered paper"
            self._draft.unread.append(
                unread("missing-include", "an included file was not read", remedy, at, include[0])
            )
        text, remarks = self._take_footnotes(text)
        self._blocks(text, 0, depth=0)
        self._draft.blocks[:0] = remarks

    def _declared_floats(self, text: str) -> None:
        line, position = 1, 0
        counts = {"fig": 0, "tbl": 0}
        for target in _TARGET.finditer(text):
            line, position = line + text.count("\n", position, target.start()), target.start()
            counts[target[2]] += 1
            self._targets[target[1]] = label = str(counts[target[2]])
            self._draft.captions.append(
                Caption("table" if target[2] == "tbl" else "figure", label, target[1], self._at(line))
            )

    def _blocks(self, text: str, above: int, depth: int) -> None:
        """Reads text that has `above` lines over it, and `depth` fences or open comments around it."""
        definitions: dict[str, Any] = {}
        tokens, lines = self._parser.parse(text, definitions), text.split("\n")
        self._account(tokens, definitions, lines, above)
        kind, level, label = BlockKind.PARAGRAPH, 1, ""
        for token in (stream := iter(tokens)):
            first = above + token.map[0] + 1 if token.map else self._line
            if token.type == "table_open":
                self._table(stream, lines, above)
            elif token.type == "heading_open":
                kind, level = BlockKind.HEADING, int(token.tag[1])
            elif "list" in token.type:
                kind, label = self._list(token)
            elif token.type in ("fence", "code_block"):
                self._code(token, first, depth)
            elif token.type == "html_block":
                self._html(token.content, first, depth)
            elif token.type == "inline":
                self._add(kind, label + self._inline(token.children or [], first), first, level)
                kind, label = BlockKind.PARAGRAPH, ""

    def _account(
        self, tokens: list[Token], definitions: dict[str, Any], lines: list[str], above: int
    ) -> None:
        """Every line with words on it must have reached a token. The parser gives up on deep nesting."""
        spans = [token.map for token in tokens if token.map and (not token.nesting or token.tag == "table")]
        for link in (*definitions.get("references", {}).values(), *definitions.get("duplicate_refs", ())):
            spans.append(link["map"])
            if link["title"]:  # As in "[//]: # (a remark)".
                self._draft.conceal(link["title"], self._at(above + link["map"][0] + 1), Concealment.COMMENT)
        covered = {line for start, end in spans for line in range(start, end)}
        lost = [n for n, line in enumerate(lines) if n not in covered and re.search(r"[^\W\d_]", line)]
        if lost:
            self._too_deep(lines[lost[0]], above + lost[0] + 1)

    def _too_deep(self, text: str, line: int) -> None:
        problem = "this text is nested too deeply to be read"
        self._draft.unread.append(unread("deep-nesting", problem, "nest it less", self._at(line), text))

    def _add(self, kind: BlockKind, content: str, first: int, level: int = 1) -> None:
        if content.strip():
            lines = [self._at(first + line) for line in range(content.count("\n") + 1)]
            self._draft.blocks.append(Block(kind, content, lines, level))
            self._draft.offer_caption(content, lines[0])

    def _again(self, text: str, first: int, depth: int) -> None:
        """Reads as Markdown what the parser took for something else."""
        if depth >= _DEEPEST_FENCE:
            self._too_deep(text, first)
        else:
            self._blocks(re.sub(r"(?m)^[ \t]+", "", text), first - 1, depth + 1)

    def _code(self, token: Token, first: int, depth: int) -> None:
        """People indent paragraphs, forget to close a fence, and put a whole answer inside one."""
        language, content = token.info.strip().lower(), token.content
        if holds_result(language):
            self._add(BlockKind.PARAGRAPH, token.info, first)
        is_open = bool(token.markup and token.map and token.map[1] - token.map[0] - content.count("\n") < 2)
        first += bool(token.markup)
        if language in ("bibtex", "bib", "") and re.match(r"\s*@\w+\s*\{", content) and not is_open:
            bibtex.add_list(self._draft, content, self._at(first))
        elif language in ("markdown", "md"):
            self._again(content, first, depth)
        else:
            for paragraph in re.split(r"(?<=\n\n)", content):
                is_text = is_open or language in _TEXT_FENCES
                if is_text and (_is_text(paragraph) or (is_open and paragraph.startswith(("#", "|")))):
                    self._again(paragraph, first, depth)
                elif holds_result(paragraph):
                    self._add(BlockKind.PARAGRAPH, paragraph, first)
                first += paragraph.count("\n")

    def _html(self, source: str, first: int, depth: int) -> None:
        if opening := _NEVER_CLOSED.match(source.lstrip()):
            self._draft.notes.append(
                f"{self._at(first)}: {opening[0]} is never closed; what follows it was read as text"
            )
            self._again(source.lstrip()[opening.end() :].removeprefix(">"), first, depth)
            return
        # A comment that opens further in would swallow the rest.
        head, closer, tail = source.rpartition("-->")
        snippet = read_html(head + closer + tail.replace("<!--", " "))
        for text, line, how in snippet.unseen:
            self._draft.conceal(text, self._at(first + line), how)
        for text, line in (*snippet.paragraphs, *(each for each in snippet.scripts if holds_result(each[0]))):
            self._add(BlockKind.PARAGRAPH, self._inline_source(text, first + line), first + line)
        for table in snippet.tables:
            rows = [
                (
                    [Cell(self._inline_source(c.text, first + line), c.columns, c.rows) for c in cells],
                    self._at(first + line),
                )
                for cells, line in table
            ]
            self._draft.tables.append(Table(self._draft.caption_above(), grid(rows)))

    def _list(self, token: Token) -> tuple[BlockKind, str]:
        """Items may all be typed as "1.". What is nested in a numbered item belongs to it."""
        if token.type.endswith("list_open"):
            self._numbers.append(0)
        elif token.type.endswith("list_close"):
            self._numbers.pop()
        elif token.type == "list_item_open" and not any(self._numbers[:-1]):
            if not token.info:
                return BlockKind.ITEM, ""
            self._numbers[-1] = max(int(token.info), self._numbers[-1] + 1)
            return BlockKind.ITEM, f"{self._numbers[-1]}. "
        return BlockKind.PARAGRAPH, ""

    def _take_footnotes(self, text: str) -> tuple[str, list[Block]]:
        """A note that names a source is a reference. Any other is a remark, and is read as text."""
        remarks = []
        line, position = 1, 0
        for note in _FOOTNOTE.finditer(text):
            line, position = line + text.count("\n", position, note.start()), note.start()
            name, content = note[1].lstrip("^"), self._inline_source(note[2], line)
            is_source = note[1].isdecimal() or (looks_like_reference(content) and not self._draft.library)
            works = works_in(content, name, self._at(line)) if is_source else []
            self._draft.references += works
            self._notes[name] = [work.key for work in works]
            if not works or holds_result(content):
                remarks.append(Block(BlockKind.PARAGRAPH, content, (self._at(line),)))
        return _FOOTNOTE.sub(lambda note: "\n" * note[0].count("\n"), text), remarks

    def _table(self, tokens: Iterator[Token], lines: list[str], above: int) -> None:
        rows: list[tuple[list[str], int]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                rows.append(([], above + (token.map[0] + 1 if token.map else 1)))
            elif token.type == "inline":
                rows[-1][0].append(self._inline(token.children or [], rows[-1][1]))
        width = len(rows[0][0])
        if width > limits.TABLE_COLUMNS:
            raise InputError(f"a table has more than {limits.TABLE_COLUMNS} columns", self._at(rows[0][1]))
        for _, line in rows:
            source = lines[line - above - 1].lstrip("> \t").removeprefix("|")
            if any(map(str.isalnum, "".join(re.split(r"(?<!\\)\|", source)[width:]))):
                problem = "this row has more cells than the table's header, and the last were not read"
                remedy = "add the missing header, or write a bar inside a cell as \\|"
                self._draft.unread.append(unread("extra-cells", problem, remedy, self._at(line), source))
        filled = tuple(Row(tuple(cells), self._at(line)) for cells, line in rows)
        self._draft.tables.append(Table(self._draft.caption_above(), filled))
        for row in filled[1:]:
            entry = row_as_labelled_lines(filled[0].cells, row.cells)
            self._draft.add(BlockKind.ITEM, entry or "", row.location)

    def _inline_source(self, source: str, line: int) -> str:
        return self._inline(self._parser.parseInline(source)[0].children or [], line)

    def _inline(self, tokens: Sequence[Token], line: int) -> str:
        self._line = line
        pieces: list[str] = []
        start, address = 0, ""
        hiding: tuple[str, Concealment, int] | None = None
        for token in tokens:
            html = token.content if token.type == "html_inline" else ""
            if token.type == "link_open":
                start, address = len(pieces), str(token.attrs["href"])
            elif token.type == "link_close":
                pieces[start:] = [_link("".join(pieces[start:]), address)]
            elif hiding and html.lower().startswith(f"</{hiding[0]}"):
                text = "".join(pieces[hiding[2] :])
                self._draft.conceal(text, self._at(line), hiding[1])
                pieces[hiding[2] :], hiding = ["\n" * text.count("\n")], None
            elif html and not hiding and (hidden := hides(html)):
                hiding = (*hidden, len(pieces))
            else:
                pieces.append(self._piece(token, line))
        text = _SCRIPT.sub(_script, _ATTRIBUTES.sub("", "".join(pieces)))
        text = _NOTE_MARK.sub(self._note, _KEYS.sub(self._cite, re.sub("</?su[pb]>", "", text)))
        return _LATEX_CITE.sub(lambda match: marks.cite(match[1].split(",")), text).replace(marks.BREAK, "")

    def _piece(self, token: Token, line: int) -> str:
        if token.type in ("softbreak", "hardbreak"):
            return "\n"
        if token.type == "maths":
            return plain_text(token.content, self._at(line)) + "\n" * token.content.count("\n")
        if token.type == "html_inline":
            if token.content.startswith(("<!", "<?")):
                self._draft.conceal(token.content.strip("<!?->"), self._at(line), Concealment.COMMENT)
            if _WORDS_IN_ANGLES.fullmatch(token.content):
                return token.content
            kept = token.content if re.fullmatch("</?su[pb]>", token.content) else ""
            return kept + " " * ("<br" in token.content) + "\n" * token.content.count("\n")
        if token.type == "code_inline":
            return re.sub(r"[@\[^]", rf"\g<0>{marks.BREAK}", token.content)
        if token.type == "image":
            return self._inline(token.children or [], line)
        return token.content

    def _cite(self, match: re.Match[str]) -> str:
        """Without brackets, @name is a citation only in a paper that has a bibliography."""
        keys = [braced or bare for braced, bare in re.findall(_KEY, match[0])]
        self._draft.dangling += [
            Fragment(f"@{key}", self._at(self._line))
            for key in keys
            if re.match("(?:fig|tbl)[:-]", key) and not any(map(key.startswith, self._targets))
        ]
        keys = [key for key in keys if key.casefold() in self._keys or not _CROSS_REFERENCE.match(key)]
        bracketed = match[0].startswith("[")
        if not keys or not (bracketed or self._keys):
            return match[0]
        return marks.cite(keys, named=not bracketed) + "\n" * match[0].count("\n")

    def _note(self, match: re.Match[str]) -> str:
        if match[1] not in self._notes:
            return match[0]
        return marks.cite(self._notes[match[1]]) if self._notes[match[1]] else ""


def _is_text(paragraph: str) -> bool:
    return reads_as_prose(paragraph) or describes_work(paragraph.strip()[:1000])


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
