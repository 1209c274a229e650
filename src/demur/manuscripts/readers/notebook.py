"""A Jupyter notebook: its Markdown cells, and any result in its code or output. A cell stands for a line."""

from pathlib import Path

import orjson

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.manuscripts.readers.draft import Draft
from demur.manuscripts.readers.markdown import read_markdown


def read(path: Path) -> Draft:
    try:
        cells = [_as_markdown(cell) for cell in orjson.loads(files.read_text(path))["cells"]]
    except orjson.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", Location(str(path), error.lineno)) from error
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError("not a Jupyter notebook of format 4", Location(str(path))) from error
    places = [number for number, cell in enumerate(cells, 1) for _ in range(cell.count("\n") + 2)] or [1]
    return read_markdown(
        "\n\n".join(cells), path, lambda line: Location(str(path), places[min(line, len(places)) - 1])
    )


def _as_markdown(cell: dict[str, object]) -> str:
    if cell["cell_type"] != "code":
        return _text(cell["source"])
    parts = [_fenced(_text(cell["source"]))]
    outputs = cell.get("outputs")
    for output in outputs if isinstance(outputs, list) else ():
        shown = output.get("data", {})
        printed = output.get("text") or shown.get("text/plain", "")
        parts.append(_text(shown["text/markdown"]) if "text/markdown" in shown else _fenced(_text(printed)))
    return "\n\n".join(parts)


def _fenced(code: str) -> str:
    return f"{'~' * 20}code\n{code}\n{'~' * 20}"


def _text(lines: object) -> str:
    return "".join(lines) if isinstance(lines, list) else str(lines)
