"""XML that is safe to walk: no entities of its own, nothing fetched, no great depth."""

from collections.abc import Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.references.parsing import marks

_LINE = " line"


def parse_xml(data: bytes, file: str, comments: list[tuple[str, int]] | None = None) -> Element:
    """Names lose their namespace prefix. A named character such as &ndash; is read without its DTD.

    `comments` gains each comment, with its line.
    """
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = 0

    def refuse(problem: str) -> InputError:
        return InputError(problem, Location(file, parser.CurrentLineNumber))

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            raise refuse(f"XML is nested more than {limits.NESTING} deep")
        local = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        builder.start(name.rpartition(":")[2], local | {_LINE: str(parser.CurrentLineNumber)})

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(name.rpartition(":")[2])

    def declare(name: str, *details: object) -> None:
        """Old articles declare their figures as entities with a notation. Those are never expanded."""
        if details[-1] is None:
            raise refuse(
                f"declares the XML entity {name}; entities can expand without bound and are not read"
            )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, declare
    parser.CharacterDataHandler = lambda text: builder.data(marks.visible(text))
    parser.SkippedEntityHandler = lambda name, _: builder.data(html5.get(f"{name};", "\ufffd"))
    if comments is not None:
        parser.CommentHandler = lambda text: comments.append((text, parser.CurrentLineNumber))
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise refuse(f"not well-formed XML: {str(error).partition(': line')[0]}") from error
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def outermost(element: Element, *names: str) -> Iterator[Element]:
    """Descendants with one of these names, but not those inside another."""
    for child in element:
        if child.tag in names:
            yield child
        else:
            yield from outermost(child, *names)
