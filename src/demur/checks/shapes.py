"""Tests of an item's form. Each can refute; that all of them hold shows nothing about the work."""

from collections.abc import Iterator
from pathlib import PurePath

import orjson

from demur.checks.base import Observation
from demur.config.checks import CheckConfig
from demur.config.languages import compile_pattern, compile_schema
from demur.core.evidence import Result
from demur.core.excerpts import one_line, quoted
from demur.core.items import Work

SEARCH_SECONDS = 1.0


class Shape:
    def __init__(self, check: CheckConfig) -> None:
        self._check = check
        self._subject = f"The {check.field}"
        self._schema = None if check.json_schema is None else compile_schema(check.json_schema, check.folder)
        self._patterns = [(compile_pattern(text), True) for text in check.regex]
        self._patterns += [(compile_pattern(text), False) for text in check.not_regex]

    def faults(self, work: Work) -> Iterator[Observation]:
        text = (work.diff if self._check.field == "diff" else work.output) or ""
        for problem in (
            *self._schema_problems(text),
            *self._word_problems(text),
            *self._length_problems(text),
        ):
            yield Result.REFUTES, f"{self._subject} {problem}."
        yield from self._pattern_faults(text)
        yield from self._file_faults(work.id)

    def _schema_problems(self, text: str) -> Iterator[str]:
        if self._schema is None:
            return
        try:
            document = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            yield f"is not JSON at line {error.lineno}, column {error.colno}: {quoted(text[error.pos :], 30)}"
            return
        try:
            self._schema.validate(document)
        except ValueError as error:
            path = one_line("/".join(map(str, getattr(error, "instance_path", ()))))
            yield f"breaks the schema at /{path}: {one_line(getattr(error, 'message', str(error)), 160)}"

    def _word_problems(self, text: str) -> Iterator[str]:
        for part in self._check.contains:
            if part not in text:
                yield f"lacks {quoted(part)}"
        for part in self._check.not_contains:
            if part in text:
                yield f"contains {quoted(part)}"

    def _length_problems(self, text: str) -> Iterator[str]:
        check = self._check
        if check.min_words is not None or check.max_words is not None:
            yield from _outside(len(text.split()), "word", check.min_words, check.max_words)
        yield from _outside(len(text), "character", check.min_chars, check.max_chars)

    def _pattern_faults(self, text: str) -> Iterator[Observation]:
        for pattern, wanted in self._patterns:
            try:
                match = pattern.search(text, timeout=SEARCH_SECONDS)
            except TimeoutError:
                yield (
                    Result.SUSPECTS,
                    f"The search for /{pattern.pattern}/ was stopped after {SEARCH_SECONDS:g} s.",
                )
                continue
            if wanted and not match:
                yield Result.REFUTES, f"{self._subject} does not match /{pattern.pattern}/."
            elif match and not wanted:
                # What must not appear is often a secret, so the finding gives its place and not its text.
                line = text.count("\n", 0, match.start()) + 1
                yield Result.REFUTES, f"{self._subject} matches /{pattern.pattern}/ on line {line}."

    def _file_faults(self, item_id: str) -> Iterator[Observation]:
        for template in self._check.file_exists:
            path = template.replace("{id}", item_id)
            if path != template and (item_id in (".", "..") or PurePath(item_id).name != item_id):
                yield Result.SUSPECTS, f"The id is no plain file name, so {template} was not looked for."
            elif not (self._check.folder / path).exists():
                yield Result.REFUTES, f"The file {path} does not exist."


def _outside(count: int, unit: str, least: int | None, most: int | None) -> Iterator[str]:
    if least is not None and count < least:
        yield f"has a {unit} count of {count:,}; the minimum is {least:,}"
    if most is not None and count > most:
        yield f"has a {unit} count of {count:,}; the maximum is {most:,}"
