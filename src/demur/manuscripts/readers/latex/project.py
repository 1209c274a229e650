"""The files that make up a LaTeX paper: its includes, and its bibliography's databases."""

from pathlib import Path, PurePosixPath

from demur import files
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Concealment, Fragment
from demur.manuscripts.readers.accounting import holds_result, unread
from demur.manuscripts.readers.bibtex import add_library
from demur.manuscripts.readers.draft import BlockKind, Draft
from demur.manuscripts.readers.latex.bibliography import BIBLATEX_ENTRY, read_biblatex
from demur.manuscripts.readers.latex.stream import Stream
from demur.manuscripts.readers.latex.text import Typesetter
from demur.manuscripts.readers.latex.tokens import PARAGRAPH, REMARK, VERBATIM, Token, source_of, tokenise
from demur.manuscripts.readers.locate import locate
from demur.references.parsing import marks

END_OF_FILE = "\\end of file"
_DRAWINGS = (".pgf", ".tikz", ".pdf_tex", ".eps_tex", ".pstex_t", ".pdf_t")
_FOREIGN_INPUTS = (
    "\\includepdf",
    "\\csvautotabular",
    "\\csvautobooktabular",
    "\\csvreader",
    "\\pgfplotstabletypeset",
    "\\markdownInput",
)


class LatexProject(Typesetter):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._draft = Draft(str(path))
        self._open_files: list[Path] = []
        self._seen_files: set[Path] = set()
        self._embedded: dict[str, tuple[str, Location]] = {}
        self._databases: list[Fragment] = []
        self._in_preamble = False
        self._sources: list[str] = []
        self.handlers |= {
            **dict.fromkeys(("\\input", "\\include", "\\subfile", "\\import", "\\subimport"), self._input),
            **dict.fromkeys(("\\bibliography", "\\addbibresource"), self._name_databases),
            **dict.fromkeys(_FOREIGN_INPUTS, self._foreign_input),
            "\\iffalse": self._skip_false,
            "\\IfFileExists": self._if_file_exists,
            END_OF_FILE: self._close_file,
        }

    def _run_file(self, path: Path) -> None:
        stream = Stream([])
        self._open(path, Location(str(self._path)), stream)
        self.run(stream)

    def _with_includes(self, tokens: list[Token]) -> list[Token]:
        """A table's rows are often written to a file of their own, or by a macro."""
        stream, flat = Stream(tokens), []
        while stream.pending:
            token = stream.pending.pop()
            macro = self.macros.known.get(token.text)
            if token.text in ("\\input", END_OF_FILE):
                self.handlers[token.text](token, stream)
            elif macro and any(part.text in ("&", "\\multicolumn", "\\multirow") for part in macro.body):
                self.macros.expand(token, stream)
            else:
                flat.append(token)
        return flat

    def _skip_false(self, token: Token, stream: Stream) -> None:
        depth, skipped = 1, []
        while depth and stream.pending and stream.pending[-1].text != END_OF_FILE:
            skipped.append(stream.pending.pop())
            text = skipped[-1].text
            opens = text.startswith("\\if") and text not in ("\\iff", "\\ifthenelse")
            depth += opens - (text == "\\fi" or (text == "\\else" and depth == 1))
        if depth:
            self._never_closed("\\iffalse", "\\fi", token.at, source_of(skipped))
        else:
            self._draft.conceal(source_of(skipped[:-1]), token.at, Concealment.COMMENT)

    def _never_closed(self, opening: str, closing: str, at: Location, text: str = "") -> None:
        problem = f"{opening} is never closed, so what follows may not have been read"
        self._draft.unread.append(unread("never-closed", problem, f"add its {closing}", at, text or opening))

    def _foreign_input(self, token: Token, stream: Stream) -> None:
        stream.option()
        command = f"{token.text}{{{source_of(stream.argument())}}}"
        problem = f"the file that {token.text} prints was not read"
        self._draft.unread.append(unread("missing-include", problem, "check the PDF", token.at, command))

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
            command = f"{token.text}{{{name}}}"
            problem, remedy = f"{command} names a file that was not found", "supply it, or check the PDF"
            self._draft.unread.append(unread("missing-include", problem, remedy, token.at, command))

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
            self._sources.append(text)
        self._seen_files.add(real)
        if BIBLATEX_ENTRY.search(text) and path.suffix.lower() == ".bbl":
            self._draft.references += read_biblatex(text, str(path))
        else:
            self._open_files.append(real)
            asides: list[Token] = []
            stream.push([*tokenise(text, Location(str(path), 1), asides), Token(END_OF_FILE, at)])
            self._read_asides(asides)

    def _read_asides(self, asides: list[Token]) -> None:
        """Comments on lines that follow one another are one remark."""
        remarks: list[tuple[list[str], Location]] = []
        for aside in asides:
            if aside.children is not None:
                self._never_closed("{", "}", aside.at, source_of(aside.children))
            elif aside.text.startswith(VERBATIM) and holds_result(aside.text):
                self._draft.add(BlockKind.PARAGRAPH, aside.text[1:], aside.at)
            elif aside.text.startswith(REMARK):
                if not remarks or (remarks[-1][1].line or 0) + len(remarks[-1][0]) != aside.at.line:
                    remarks.append(([], aside.at))
                remarks[-1][0].append(aside.text[1:])
        for lines, at in remarks:
            self._draft.conceal(" ".join(lines), at, Concealment.COMMENT)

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
            self._run_file(printed)
            return
        for name in absent:
            problem = f"the bibliography {name.text}.bib was not found, nor {self._path.stem}.bbl"
            if not any(found.values()):
                raise InputError(problem, name.location)
            self._draft.unread.append(
                unread("missing-include", problem, "supply it", name.location, name.text)
            )
        for text, start in filter(None, found.values()):
            add_library(self._draft, text, start)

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
