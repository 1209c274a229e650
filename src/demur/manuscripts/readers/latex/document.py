"""A LaTeX paper's structure: its sections, paragraphs and floats."""

import re
from pathlib import Path
from typing import Literal

from demur.core.location import Location
from demur.core.manuscript import Caption, Concealment, Fragment, Table
from demur.manuscripts.readers.accounting import holds_result, unread_table
from demur.manuscripts.readers.draft import Block, BlockKind, Draft
from demur.manuscripts.readers.latex.bibliography import read_items
from demur.manuscripts.readers.latex.concealment import CONCEALERS, conceals
from demur.manuscripts.readers.latex.project import END_OF_FILE, LatexProject
from demur.manuscripts.readers.latex.stream import Stream
from demur.manuscripts.readers.latex.tables import TABULARS, read_rows
from demur.manuscripts.readers.latex.tokens import EMBEDDED, HIDDEN, PARAGRAPH, Token, source_of
from demur.references.parsing import marks

_DECLARATION_ENDS = (
    "\\end",
    "\\color",
    "\\normalcolor",
    "\\normalsize",
    "\\fontsize",
    "\\endgroup",
    END_OF_FILE,
)
_LABEL = re.compile(r"label\s*[={]+([^{},\]]+)")
_LEVELS = {"\\chapter": 0, "\\section": 1, "\\subsection": 2, "\\subsubsection": 3, "\\paragraph": 4}
_FLOAT = re.compile(r"(?:wrap|sideways|sub|long|deluxe)?(?:table|figure)\*?")
_MATH = re.compile(r"(?:equation|align(?:at|ed)?|eqnarray|gather|multline|(?:display)?math|flalign)\*?")
_NOT_PROSE = re.compile(r"tikzpicture|pgfpicture|picture|algorithmic|axis|forest")
_LAYOUT_ARGUMENTS = {"minipage": 1, "subfigure": 1, "subtable": 1, "multicols": 1, "adjustbox": 1, "array": 1}
_LAYOUT_ARGUMENTS |= {"wrapfigure": 2, "wraptable": 2, "CSLReferences": 2, **TABULARS}


def read(path: Path) -> Draft:
    paper = _Paper(path)
    draft = paper.read()
    if not draft.references:
        paper.read_databases()
    return draft


def read_body(path: Path) -> Draft:
    """For a cited source, whose bibliography is not needed."""
    return _Paper(path).read()


class _Paper(LatexProject):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._footnotes: list[Block] = []
        self._caption = ""
        self._first_table: int | None = None
        self._floats: list[str] = []
        self._pointers: list[Fragment] = []
        self._on_colour = 0
        """How many tables and coloured boxes are open. White text in those is meant to be seen."""
        self.handlers |= {
            **dict.fromkeys(_LEVELS, self._heading),
            **dict.fromkeys(("\\caption", "\\captionof", "\\tablecaption"), self._read_caption),
            **dict.fromkeys(("\\footnote", "\\footnotetext"), self._footnote),
            **dict.fromkeys((PARAGRAPH, "\\item"), self._paragraph),
            "\\documentclass": self._begin_preamble,
            "\\begin": self._begin,
            "\\end": self._end,
            "\\abstract": self._abstract,
            **dict.fromkeys(("\\title", "\\thanks", "\\todo"), self._aside),
            **dict.fromkeys(CONCEALERS, self._conceal),
            **dict.fromkeys(("\\colorbox", "\\fcolorbox"), self._coloured_box),
            "\\vadjust": lambda _, stream: stream.skip(int(stream.take("pre"))),
            "\\nocite": self._cite_silently,
        }

    def read(self) -> Draft:
        self._run_file(self._path)
        self._flush()
        draft = self._draft
        if self._in_preamble:
            self._never_closed("the preamble", "\\begin{document}", Location(draft.file, 1))
        # A label may be made by a macro that was not run, or stand in a file that was not read.
        if not (draft.unread or any("#" in name for s in self._sources for name in _LABEL.findall(s))):
            typed = {name.strip() for source in self._sources for name in _LABEL.findall(source)}
            draft.dangling = [pointer for pointer in self._pointers if pointer.text not in typed]
        return draft

    def cross_refer(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        names = source_of(stream.argument()).split(",")
        self._pointers += [
            Fragment(name.strip(), token.at) for name in names if re.match(r"\s*(?i:fig|tab)", name)
        ]
        self.write("§", token)

    def group(self, token: Token, stream: Stream) -> None:
        """A declaration such as \\color{white} lasts to the end of its group, so it needs its own stream."""
        children = token.children or []
        if any(child.text in CONCEALERS for child in children):
            self.run(Stream(children))
        else:
            stream.push(children)

    def _conceal(self, token: Token, stream: Stream) -> None:
        how, is_declaration = conceals(token.text, stream)
        if how is None or (how is Concealment.WHITE and self._on_colour):
            return
        tokens = stream.until(*_DECLARATION_ENDS, keep=True) if is_declaration else stream.argument()
        self._draft.conceal(self.text(tokens), token.at, how)

    def _coloured_box(self, token: Token, stream: Stream) -> None:
        stream.skip(1 + (token.text == "\\fcolorbox"))
        self._on_colour += 1
        self.write(self.text(stream.argument()), token)
        self._on_colour -= 1

    def _aside(self, token: Token, stream: Stream) -> None:
        stream.option()
        if holds_result(text := self.text(stream.argument())):
            self._draft.add(BlockKind.PARAGRAPH, text, token.at)

    def characters(self, token: Token) -> None:
        if token.text.startswith(EMBEDDED):
            name, _, text = token.text[1:].partition("\n")
            name = name.replace("\\jobname", self._path.stem).removesuffix(".bib")
            self._embedded[name] = (text, Location(token.at.file, (token.at.line or 0) + 1))
        elif not token.text.startswith(HIDDEN):
            super().characters(token)
        elif not self._in_preamble:
            self._draft.hidden.append(Fragment(token.text[1:], token.at))

    def _flush(self) -> None:
        """Ends the paragraph. Inside an argument there is none to end."""
        if self.depth:
            return
        pieces: list[str] = []
        lines = [at for _, at in self.output[:1]]
        for text, at in self.output:
            if at != lines[-1] and pieces and pieces[-1][-1:].isspace() and text.strip():
                pieces.append("\n")
                lines.append(at)
            pieces.append(text.replace("\n", " "))
        text = "".join(pieces)
        if text.strip() and not self._in_preamble:
            self._draft.blocks.append(Block(BlockKind.PARAGRAPH, text, lines))
        self._draft.blocks += self._footnotes
        self.output, self._footnotes, self.in_math = [], [], False

    def _paragraph(self, token: Token, stream: Stream) -> None:
        self.write(" ", token)
        self._flush()
        if token.text == "\\item":
            stream.push([*(stream.option() or []), Token(" ", token.at)])

    def _heading(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        stream.option()
        self._enter(self.text(stream.argument()), token, _LEVELS[token.text])

    def _enter(self, heading: str, token: Token, level: int = 1) -> None:
        self._flush()
        self._draft.blocks.append(Block(BlockKind.HEADING, heading, (token.at,), level))

    def _abstract(self, token: Token, stream: Stream) -> None:
        name = Token("", token.at, [Token("abstract", token.at)])
        stream.push([Token("\\begin", token.at), name, *stream.argument(), Token("\\end", token.at), name])

    def _footnote(self, token: Token, stream: Stream) -> None:
        stream.option()
        text = self.text(stream.argument())
        self._footnotes.append(Block(BlockKind.PARAGRAPH, text, (token.at,)))

    def _read_caption(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        of = source_of(stream.argument()) if token.text == "\\captionof" else ""
        stream.option()
        self._caption = self.text(stream.argument())
        self._footnotes.append(Block(BlockKind.PARAGRAPH, self._caption, (token.at,)))
        name = "".join(of or self._floats[-1:])
        if name and not name.startswith("sub"):
            kind: Literal["table", "figure"] = "table" if "table" in name else "figure"
            label = str(1 + sum(caption.kind == kind for caption in self._draft.captions))
            self._draft.captions.append(Caption(kind, label, marks.plain(self._caption), token.at))

    def _begin_preamble(self, _: Token, stream: Stream) -> None:
        stream.skip(1)
        self._in_preamble = len(self._open_files) == 1

    def _begin(self, token: Token, stream: Stream) -> None:
        name = source_of(stream.argument())
        if _MATH.fullmatch(name):
            self.in_math = True
            return
        stream.skip(_LAYOUT_ARGUMENTS.get(name, 0))
        stream.option()
        if _FLOAT.fullmatch(name):
            self._floats.append(name)
        if name.startswith("table") and (picture := _only_a_picture(stream)):
            self._draft.unread.append(unread_table(picture, token.at))
        if name in TABULARS and not self.depth:
            self._tabular(name, token, stream)
        elif name in ("thebibliography", "CSLReferences", "mcitethebibliography"):
            self._bibliography(token, self._body(name, token, stream), stream)
        elif _NOT_PROSE.fullmatch(name):
            drawn = self._body(name, token, stream)
            if holds_result(source_of(drawn).replace("$", "")):
                stream.push(drawn)
        elif name in ("document", "abstract"):
            self._enter("Abstract" if name == "abstract" else "", token)
            self._in_preamble = False
        elif _FLOAT.fullmatch(name) and self._first_table is None:
            self._flush()
            self._caption, self._first_table = "", len(self._draft.tables)

    def _body(self, name: str, token: Token, stream: Stream) -> list[Token]:
        body = stream.environment(name)
        if body is None:
            self._never_closed(f"\\begin{{{name}}}", f"\\end{{{name}}}", token.at)
        return body or []

    def _tabular(self, name: str, token: Token, stream: Stream) -> None:
        self._on_colour += 1
        rows = read_rows(self._with_includes(self._body(name, token, stream)), self)
        self._on_colour -= 1
        self._draft.tables.append(Table(self._caption if name == "longtable" else "", rows))
        if name == "longtable":
            self._floats.pop()

    def _bibliography(self, token: Token, body: list[Token], stream: Stream) -> None:
        """Older versions of pandoc write a paragraph for each entry, with no \\bibitem."""
        if items := list(read_items(body, self)):
            self._draft.references += items
        else:
            self._enter("References", token)
            stream.push([*body, Token(PARAGRAPH, token.at)])

    def _end(self, token: Token, stream: Stream) -> None:
        name = source_of(stream.argument())
        if _MATH.fullmatch(name):
            self.in_math = False
            self.write(" ", token)
        elif name == "document" and len(self._open_files) == 1:
            after = source_of(stream.until(END_OF_FILE))
            self._draft.conceal(after, token.at, Concealment.COMMENT)
            stream.pending.clear()
            self._open_files.clear()
        elif name == "abstract":
            self._enter("", token)
        elif _FLOAT.fullmatch(name):
            del self._floats[-1:]
            if self._first_table is not None:
                self._caption_tables(self._first_table, closed=not name.startswith("sub"))
        elif name in ("itemize", "enumerate", "description", "quote"):
            self._flush()

    def _caption_tables(self, first: int, *, closed: bool) -> None:
        """A caption may stand above or below its table, so it is known only at the float's end."""
        tables = self._draft.tables
        tables[first:] = [Table(self._caption, table.rows) for table in tables[first:]]
        self._first_table = None if closed else len(tables)
        self._flush()

    def _cite_silently(self, token: Token, stream: Stream) -> None:
        keys = source_of(stream.argument()).split(",")
        self._draft.also_cited += [Fragment(key.strip(), token.at) for key in keys if key.strip()]


def _only_a_picture(stream: Stream) -> str:
    """A description, if the table that opens here has a picture and no cells."""
    picture = ""
    for token in reversed(stream.pending):
        if token.text in ("\\begin", "\\input", "\\end") or "tabular" in source_of([token]):
            return picture if token.text == "\\end" else ""
        if token.text == "\\includegraphics":
            picture = "a table that is a picture"
    return ""
