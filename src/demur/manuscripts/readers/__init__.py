"""Manuscripts and reference lists, in every format, as one `Manuscript`.

Each format's module has a `read` that gives a `Draft`; `assemble` does what all formats share.
"""

from importlib import import_module
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Manuscript

_READERS = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".tex", ".ltx", ".bbl"), "latex.document"),
    **dict.fromkeys((".xml", ".nxml", ".jats"), "jats"),
    ".docx": "docx.document",
    ".pdf": "pdf.document",
    ".ipynb": "notebook",
    ".txt": "plain",
    ".bib": "bibtex",
    ".ris": "ris",
}
_NOT_READ = {
    ".typ": ("Typst", "compile it, and check the PDF"),
    ".doc": ("Word's old format", "save it as .docx"),
    ".odt": ("OpenDocument", "save it as .docx"),
    ".rtf": ("Rich Text Format", "save it as .docx"),
    ".pages": ("Apple Pages", "export it as .docx"),
    ".epub": ("EPUB", "convert it to Markdown, as pandoc does"),
    ".rst": ("reStructuredText", "convert it to Markdown, as pandoc does"),
    ".enw": ("EndNote's tagged format", "export the list as RIS"),
    ".nbib": ("PubMed's citation format", "export the list as RIS"),
}
_LIST_READERS = ("bibtex", "ris", "csl")
_CSL_SUFFIXES = (".json", ".jsonl")
_CSL_FIELDS = frozenset({"author", "issued", "container-title", "DOI", "URL", "publisher", "editor"})
_RUN_FIELDS = frozenset({"output", "claim", "messages", "diff", "votes"})

SUFFIXES = frozenset(_READERS | _NOT_READ)
"""Those that are always manuscripts. JSON is one only if `is_csl` says so."""


def is_csl(record: object) -> bool:
    """Whether a parsed JSON record describes a publication, not an agent's run."""
    if not isinstance(record, dict) or not _RUN_FIELDS.isdisjoint(record):
        return False
    return len(_CSL_FIELDS.intersection(record)) + ("title" in record) + ("type" in record) >= 2


def read_manuscript(path: Path) -> Manuscript:
    suffix = path.suffix.lower()
    reader = "csl" if suffix in _CSL_SUFFIXES else _READERS.get(suffix)
    if suffix in _NOT_READ:
        name, remedy = _NOT_READ[suffix]
        raise InputError(f"demur does not read {name}; {remedy}", Location(str(path)))
    if reader is None:
        known = ", ".join(sorted(_READERS))
        raise InputError(f"not a manuscript format that demur reads ({known})", Location(str(path)))
    draft = import_module(f"{__name__}.{reader}").read(path)
    if reader in _LIST_READERS:
        # A list alone is spared the patterns for running text, which are slow to compile.
        from demur.manuscripts.readers.catalogue import Catalogue

        references = Catalogue(draft, []).printed()
        return Manuscript(draft.file, references, notes=tuple(draft.notes), unread=tuple(draft.unread))
    from demur.manuscripts.readers.assemble import assemble

    return assemble(draft)


def read_plain_text(path: Path) -> str:
    """A cited source's text, with a blank line between paragraphs."""
    from demur.manuscripts.readers import sources

    return sources.from_file(path)


def text_of(data: bytes, content_type: str) -> str:
    """The same for a fetched source. It is empty if the content is not a document."""
    from demur.manuscripts.readers import sources

    return sources.from_response(data, content_type)
