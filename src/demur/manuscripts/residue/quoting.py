"""Tells a phrase that a paper uses from one that it only quotes or studies."""

import re
from collections.abc import Iterator

from demur.core.manuscript import Sentence
from demur.manuscripts.scanning import Paper

_LANGUAGE_MODELS = re.compile(
    r"\b(?:LLMs?|[Ll]anguage [Mm]odels?|ChatGPT|GPT-?\d|[Cc]hatbots?|[Jj]ailbreak\w*|[Pp]rompts?)\b"
)
_LEAST_MENTIONS = 8
_QUOTATION = re.compile(r"“[^“”]*(?:”|$)|^[^“”]*”|\"[^\"]*\"|``.*?''|(?<!\w)[‘'].{3,}?[’'](?!\w)|«[^»]*»")


def studies_language_models(paper: Paper) -> bool:
    """Such a paper prints prompts and models' answers as its material."""
    return len(_LANGUAGE_MODELS.findall(paper.text)) >= _LEAST_MENTIONS


def is_quoted(found: re.Match[str]) -> bool:
    return any(each.start() < found.start() < each.end() for each in _QUOTATION.finditer(found.string))


def texts_of(paper: Paper) -> list[Sentence]:
    """Gives all that a reader sees but the references: sentences, cells, captions and headings."""
    return [*paper.statements, *_captions(paper), *_headings(paper)]


def _captions(paper: Paper) -> Iterator[Sentence]:
    """Some formats give a caption as sentences too."""
    for caption in paper.manuscript.captions:
        if caption.text[-40:] not in paper.text:
            yield Sentence(caption.text, caption.location)
    for table in paper.manuscript.tables:
        if table.caption and table.rows:
            yield Sentence(table.caption, table.rows[0].location)


def _headings(paper: Paper) -> Iterator[Sentence]:
    first = {each.location.section: each.location for each in reversed(paper.sentences)}
    return (Sentence(section, location) for section, location in reversed(first.items()) if section)
