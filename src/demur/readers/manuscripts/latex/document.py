"""A LaTeX paper's structure: its files, sections, floats and bibliography."""

import re
from pathlib import Path, PurePosixPath

from demur import files
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Fragment, Table
from demur.readers.manuscripts import marks
from demur.readers.manuscripts.draft import Block, Draft, Kind
from demur.readers.manuscripts.latex.bibliography import BIBLATEX_ENTRY, read_biblatex, read_items
from demur.readers.manuscripts.latex.stream import Stream
from demur.readers.manuscripts.latex.tables import TABULARS, read_rows
from demur.readers.manuscripts.latex.text import Typesetter
from demur.readers.manuscripts.latex.tokens import EMBEDDED, HIDDEN, PARAGRAPH, Token, source_of, tokenise
from demur.readers.manuscripts.locate import locate
from demur.readers.manuscripts.references.bibtex import parse_bibtex

_LEVELS = {"\\chapter": 0, "\\section": 1, "\\subsection": 2, "\\subsubsection": 3, "\\paragraph": 4}
_END_OF_FILE = "\\end of file"
_FLOAT = re.compile(r"(?:wrap|sideways|sub|long|deluxe)?(?:table|figure)\*?")
_MATH = re.compile(r"(?:equation|align(?:at|ed)?|eqnarray|gather|multline|(?:display)?math|flalign)\*?")
_NOT_PROSE = re.compile(r"tikzpicture|pgfpicture|picture|algorithmic|axis|forest")
_LAYOUT_ARGUMENTS = {"minipage": 1, "subfigure": 1, "subtable": 1, "multicols": 1, "adjustbox": 1, "array": 1}
_LAYOUT_ARGUMENTS |= {"wrapfigure": 2, "wraptable": 2, **TABULARS}
_DRAWINGS = (".pgf", ".tikz", ".pdf_tex", ".eps_tex", ".pstex_t", ".pdf_t")


def read(path: Path) -> Draft:
    paper = _Paper(path)
    draft = paper.read()
    if not draft.references:
        paper.read_databases()
    return draft


def read_body(path: Path) -> Draft:
    """For a cited source, whose bibliography is not needed."""
    return _Paper(path).read()


class _Paper(Typesetter):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._draft = Draft(str(path))
        self._open_files: list[Path] = []
        self._seen_files: set[Path] = set()
        self._embedded: dict[str, tuple[str, Location]] = {}
        self._databases: list[Fragment] = []
        self._footnotes: list[Block] = []
        self._in_preamble = False
        self._caption = ""
        self._first_table: int | None = None
        self.handlers |= {
            **dict.fromkeys(_LEVELS, self._heading),
            **dict.fromkeys(("\\input", "\\include", "\\subfile", "\\import", "\\subimport"), self._input),
            **dict.fromkeys(("\\bibliography", "\\addbibresource"), self._name_databases),
            **dict.fromkeys(("\\caption", "\\captionof", "\\tablecaption"), self._read_caption),
            **dict.fromkeys(("\\footnote", "\\footnotetext"), self._footnote),
            **dict.fromkeys((PARAGRAPH, "\\item"), self._paragraph),
            "\\documentclass": self._begin_preamble,
            "\\begin": self._begin,
            "\\end": self._end,
            "\\abstract": self._abstract,
            "\\title": lambda _, stream: stream.skip(1),
            "\\nocite": self._cite_silently,
            "\\iffalse": self._skip_false,
            "\\IfFileExists": self._if_file_exists,
            _END_OF_FILE: self._close_file,
        }

    def read(self) -> Draft:
        stream = Stream([])
        self._open(self._path, Location(str(self._path)), stream)
        self.run(stream)
        self._flush()
        return self._draft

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
            self._draft.blocks.append(Block(Kind.PARAGRAPH, text, lines))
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
        self._draft.blocks.append(Block(Kind.HEADING, heading, (token.at,), level))

    def _abstract(self, token: Token, stream: Stream) -> None:
        name = Token("", token.at, [Token("abstract", token.at)])
        stream.push([Token("\\begin", token.at), name, *stream.argument(), Token("\\end", token.at), name])

    def _footnote(self, token: Token, stream: Stream) -> None:
        stream.option()
        text = self.text(stream.argument())
        self._footnotes.append(Block(Kind.PARAGRAPH, text, (token.at,)))

    def _read_caption(self, token: Token, stream: Stream) -> None:
        stream.skip(int(token.text == "\\captionof"))
        stream.option()
        self._caption = self.text(stream.argument())
        self._footnotes.append(Block(Kind.PARAGRAPH, self._caption, (token.at,)))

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
        if name in TABULARS and not self.depth:
            rows = read_rows(self._with_includes(stream.environment(name)), self)
            self._draft.tables.append(Table(self._caption if name == "longtable" else "", rows))
        elif name in ("thebibliography", "CSLReferences", "mcitethebibliography"):
            self._draft.references += read_items(stream.environment(name), self)
        elif _NOT_PROSE.fullmatch(name):
            stream.environment(name)
        elif name in ("document", "abstract"):
            self._enter("Abstract" if name == "abstract" else "", token)
            self._in_preamble = False
        elif _FLOAT.fullmatch(name) and self._first_table is None:
            self._flush()
            self._caption, self._first_table = "", len(self._draft.tables)

    def _end(self, token: Token, stream: Stream) -> None:
        name = source_of(stream.argument())
        if _MATH.fullmatch(name):
            self.in_math = False
            self.write(" ", token)
        elif name == "document" and len(self._open_files) == 1:
            stream.pending.clear()
            self._open_files.clear()
        elif name == "abstract":
            self._enter("", token)
        elif _FLOAT.fullmatch(name) and self._first_table is not None:
            self._caption_tables(self._first_table, closed=not name.startswith("sub"))
        elif name in ("itemize", "enumerate", "description", "quote"):
            self._flush()

    def _caption_tables(self, first: int, *, closed: bool) -> None:
        """A caption may stand above or below its table, so it is known only at the float's end."""
        tables = self._draft.tables
        tables[first:] = [Table(self._caption, table.rows) for table in tables[first:]]
        self._first_table = None if closed else len(tables)
        self._flush()

    def _with_includes(self, tokens: list[Token]) -> list[Token]:
        """A table's rows are often written to a file of their own, or by a macro."""
        stream, flat = Stream(tokens), []
        while stream.pending:
            token = stream.pending.pop()
            macro = self.macros.known.get(token.text)
            if token.text in ("\\input", _END_OF_FILE):
                self.handlers[token.text](token, stream)
            elif macro and any(part.text in ("&", "\\multicolumn", "\\multirow") for part in macro.body):
                self.macros.expand(token, stream)
            else:
                flat.append(token)
        return flat

    def _cite_silently(self, token: Token, stream: Stream) -> None:
        keys = source_of(stream.argument()).split(",")
        self._draft.also_cited += [Fragment(key.strip(), token.at) for key in keys if key.strip()]

    def _skip_false(self, _: Token, stream: Stream) -> None:
        depth = 1
        while depth and stream.pending and stream.pending[-1].text != _END_OF_FILE:
            text = stream.pending.pop().text
            opens = text.startswith("\\if") and text not in ("\\iff", "\\ifthenelse")
            depth += opens - (text == "\\fi" or (text == "\\else" and depth == 1))

    def _if_file_exists(self, token: Token, stream: Stream) -> None:
        name, present, absent = source_of(stream.argument()), stream.argument(), stream.argument()
        stream.push(present if self._locate(name, ".tex", token.at) else absent)

    def _file_name(self, stream: Stream) -> str:
        if not stream.at_group() and stream.pending and stream.pending[-1].text.strip():
            return source_of(stream.until("\n", PARAGRAPH))
        tokens = stream.argument()
        typed = source_of(tokens).replace("\\jobname", self._path.stem)
        return (marks.plain(self.text(tokens)) if "\\" in typed else typed).strip('"')

    def _locate(self, name: str, suffix: str, at: Location) -> Path | None:
        return locate(name, [self._path.parent, Path(at.file).parent], suffix, at)

    def _input(self, token: Token, stream: Stream) -> None:
        name = self._file_name(stream)
        if token.text.endswith("import"):
            name = str(PurePosixPath(name, self._file_name(stream)))
        if name.endswith(_DRAWINGS):
            return
        if path := self._locate(name, ".tex", token.at):
            self._open(path, token.at, stream)
        elif self._in_preamble:
            self._draft.notes.append(f"{token.at}: {name}, which the preamble reads, was not found")
        else:
            raise InputError(f"{token.text}{{{name}}} names a file that was not found", token.at)

    def _open(self, path: Path, at: Location, stream: Stream) -> None:
        real = path.resolve()
        if real in self._open_files:
            raise InputError(f"{path.name} includes itself, directly or through other files", at)
        if len(self._open_files) >= limits.NESTING:
            raise InputError(f"includes are nested more than {limits.NESTING} deep", at)
        text = files.read_text(path)
        if real in self._seen_files:
            self.macros.spend(len(text) + 100, at)
        else:
            self.macros.allow_for(text)
        self._seen_files.add(real)
        if BIBLATEX_ENTRY.search(text) and path.suffix.lower() == ".bbl":
            self._draft.references += read_biblatex(text, str(path))
        else:
            self._open_files.append(real)
            stream.push([*tokenise(text, Location(str(path), 1)), Token(_END_OF_FILE, at)])

    def _close_file(self, _token: Token, _stream: Stream) -> None:
        del self._open_files[-1:]

    def _name_databases(self, token: Token, stream: Stream) -> None:
        stream.option()
        names = (name.strip().removesuffix(".bib") for name in self._file_name(stream).split(","))
        self._databases += [Fragment(name, token.at) for name in names if name]

    def read_databases(self) -> None:
        """The .bib files if all are there; else the .bbl that was made from them; else those that are."""
        found = {name.text: self._database(name) for name in self._databases}
        absent = [name for name in self._databases if not found[name.text]]
        if (absent or not found) and (printed := self._printed_bibliography()):
            stream = Stream([])
            self._open(printed, Location(str(self._path)), stream)
            self.run(stream)
            return
        for name in absent:
            problem = f"the bibliography {name.text}.bib was not found, nor {self._path.stem}.bbl"
            if not any(found.values()):
                raise InputError(problem, name.location)
            self._draft.notes.append(f"{name.location}: {problem}")
        for text, start in filter(None, found.values()):
            self._draft.library += parse_bibtex(text, start, self._draft.notes)

    def _database(self, name: Fragment) -> tuple[str, Location] | None:
        """An author's own absolute path is common here; the file is then looked for beside the paper."""
        if name.text in self._embedded:
            return self._embedded[name.text]
        wanted = PurePosixPath(name.text)
        path = self._locate(f"{wanted.name if wanted.is_absolute() else wanted}.bib", "", name.location)
        return (files.read_text(path), Location(str(path), 1)) if path else None

    def _printed_bibliography(self) -> Path | None:
        beside = list(self._path.parent.glob("*.bbl"))
        name = beside[0].name if len(beside) == 1 and self._databases else f"{self._path.stem}.bbl"
        return self._locate(name, "", Location(str(self._path)))
