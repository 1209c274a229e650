"""Tests of an item's form. Each can refute; that all of them hold shows nothing about the work."""

from collections.abc import Iterator
from pathlib import Path, PurePath

import orjson

from demur.checks.declared import CheckOutcome
from demur.config.checks import CheckConfig
from demur.config.languages import compile_pattern, compile_schema
from demur.core.evidence import ProbeResult
from demur.core.excerpts import one_line, quoted
from demur.core.items import Work
from demur.core.runs import counted

SEARCH_SECONDS = 1.0


class FormTests:
    def __init__(self, check: CheckConfig) -> None:
        self._check = check
        self._subject = f"The {check.field}"
        self._schema = None if check.json_schema is None else compile_schema(check.json_schema, check.folder)
        self._patterns = [(compile_pattern(text), True) for text in check.regex]
        self._patterns += [(compile_pattern(text), False) for text in check.not_regex]

    def criteria(self) -> Iterator[str]:
        if demands := " and ".join(_demands_on_text(self._check)):
            yield f"{self._subject} {demands}."
        yield from (f"The file {path} exists." for path in self._check.file_exists)

    def faults(self, work: Work) -> Iterator[CheckOutcome]:
        text = (work.diff if self._check.field == "diff" else work.output) or ""
        for code, problems in (
            ("schema", self._schema_problems(text)),
            ("wording", self._word_problems(text)),
            ("length", self._length_problems(text)),
        ):
            yield from (
                CheckOutcome(ProbeResult.REFUTES, code, f"{self._subject} {each}.") for each in problems
            )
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

    def _pattern_faults(self, text: str) -> Iterator[CheckOutcome]:
        for pattern, wanted in self._patterns:
            try:
                match = pattern.search(text, timeout=SEARCH_SECONDS)
            except TimeoutError:
                yield CheckOutcome(
                    ProbeResult.SUSPECTS,
                    "timed-out",
                    f"The search for /{pattern.pattern}/ was stopped after {SEARCH_SECONDS:g} s.",
                )
                continue
            if wanted and not match:
                yield CheckOutcome(
                    ProbeResult.REFUTES, "pattern", f"{self._subject} does not match /{pattern.pattern}/."
                )
            elif match and not wanted:
                # What must not appear is often a secret, so the finding gives its place and not its text.
                line = text.count("\n", 0, match.start()) + 1
                message = f"{self._subject} matches /{pattern.pattern}/ on line {line}."
                yield CheckOutcome(ProbeResult.REFUTES, "pattern", message, f"matches {pattern.pattern}")

    def _file_faults(self, item_id: str) -> Iterator[CheckOutcome]:
        for template in self._check.file_exists:
            path = template.replace("{id}", item_id)
            if path != template and (item_id in (".", "..") or PurePath(item_id).name != item_id):
                message = f"The id is no plain file name, so {template} was not looked for."
                yield CheckOutcome(ProbeResult.SUSPECTS, "odd-id", message)
            elif not (self._check.folder / path).exists():
                yield CheckOutcome(ProbeResult.REFUTES, "no-file", f"The file {path} does not exist.")


def _outside(count: int, unit: str, least: int | None, most: int | None) -> Iterator[str]:
    if least is not None and count < least:
        yield f"has a {unit} count of {count:,}; the minimum is {least:,}"
    if most is not None and count > most:
        yield f"has a {unit} count of {count:,}; the maximum is {most:,}"


def _demands_on_text(check: CheckConfig) -> Iterator[str]:
    if (schema := check.json_schema) is not None:
        yield f"is JSON that fits {schema.name if isinstance(schema, Path) else 'the schema in the config'}"
    yield from (f"contains {quoted(part)}" for part in check.contains)
    yield from (f"does not contain {quoted(part)}" for part in check.not_contains)
    yield from (f"matches /{pattern}/" for pattern in check.regex)
    yield from (f"does not match /{pattern}/" for pattern in check.not_regex)
    for bound, count, unit in (
        ("least", check.min_words, "word"),
        ("most", check.max_words, "word"),
        ("least", check.min_chars, "character"),
        ("most", check.max_chars, "character"),
    ):
        if count is not None:
            yield f"has at {bound} {counted(count, unit)}"
