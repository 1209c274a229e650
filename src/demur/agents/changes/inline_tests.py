"""Tests that live inside a source file, and how one version's tests are put into another's code."""

import ast
import re
import warnings
from collections.abc import Iterator

_BLOCK = re.compile(
    rb"""^(?: \#\[cfg\(test\)\] \s* (?:\#\[[^\n]*\]\s*)* (?:pub[ ])? mod[ ]\w+  # Rust
           | if[ ]\(import\.meta\.vitest\) )
         \s*\{[ \r]*\n .*?
         ^\} (?= [ \r]*\n[ \r]*\n | \s*\Z | [ \r]*\n[\#a-z/] )  # Not a brace within a long string.
         [ \r]*\n?
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


def inline_tests(path: str, content: bytes) -> list[bytes]:
    """Gives a Python file's docstrings that hold examples, or another file's blocks of tests."""
    if not path.endswith(".py"):
        return [block.strip() for block in _BLOCK.findall(content)]
    texts = (content[span] for span in _docstrings(content).values())
    return [text for text in texts if b">>>" in text]


def with_tests_of(path: str, code: bytes, other: bytes) -> bytes:
    """Gives `code` with the tests of another version of the file in place of its own."""
    if inline_tests(path, code) == inline_tests(path, other):
        return code
    if not path.endswith(".py"):
        return b"\n".join([_BLOCK.sub(b"", code), *inline_tests(path, other), b""])
    wanted = {name: other[span] for name, span in _docstrings(other).items()}
    for name, span in sorted(_docstrings(code).items(), key=lambda entry: -entry[1].start):
        text = wanted.get(name, b"")
        if b">>>" in text or b">>>" in code[span]:
            # Where the docstring is gone, the old one needs a line of its own.
            indent = code[code.rfind(b"\n", 0, span.start) + 1 : span.start]
            gap = b"" if code[span] else b"\n" + indent if not indent.strip() else b"; "
            code = code[: span.start] + (text or b'""') + gap + code[span.stop :]
    return code


def _docstrings(content: bytes) -> dict[str, slice]:
    """Gives where each object's docstring lies, or would lie, by the object's dotted name."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    starts = [3 if content.startswith(b"\xef\xbb\xbf") else 0]
    starts += [line.end() for line in re.finditer(rb"\r\n?|\n", content)]
    spans = {}
    for name, first in _first_statements(module, ""):
        line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ())))
        start = stop = starts[line - 1] + first.col_offset
        if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant):
            stop = starts[(first.end_lineno or line) - 1] + (first.end_col_offset or 0)
        spans[name] = slice(start, stop)
    return spans


def _first_statements(node: ast.AST, name: str) -> Iterator[tuple[str, ast.stmt]]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        name = f"{name}.{node.name}"
        yield name, node.body[0]
    elif isinstance(node, ast.Module) and node.body:
        yield name, node.body[0]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _first_statements(child, name)
