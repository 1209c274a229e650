"""`[[check]]`, `[[rule]]` and `[probes]`. All is checked here, so an error has its line; no code is run."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from demur.config.base import Section, config_folder
from demur.config.languages import compile_pattern, compile_schema
from demur.config.programs import find_program, split_command, split_reference
from demur.core import limits
from demur.expressions import check_expression, variables_in


def _listed(value: object) -> object:
    return (value,) if isinstance(value, str) else value


def _valid_pattern(text: str) -> str:
    compile_pattern(text)
    return text


def _valid_expression(text: str) -> str:
    check_expression(text)
    return text


Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]
Patterns = Annotated[tuple[Annotated[Text, AfterValidator(_valid_pattern)], ...], BeforeValidator(_listed)]
Expression = Annotated[str, AfterValidator(_valid_expression)]
Count = Annotated[int, Field(ge=0, strict=True)]

_CHECK_TESTS = (
    "schema",
    "contains",
    "not_contains",
    "regex",
    "not_regex",
    "min_words",
    "max_words",
    "min_chars",
    "max_chars",
    "file_exists",
    "python",
    "run",
)
_RULE_DEMANDS = ("forbid", "confirm", "after", "require", "min_calls", "max_calls", "max_steps")


class DeclaredTable(Section):
    """The settings that a check and a rule have in common."""

    name: Text | None = Field(default=None, max_length=limits.NAME_CHARS)
    classes: Texts = Field(default=("*",), alias="class", min_length=1)
    upstream: Texts = ()
    shadow: bool = False


class CheckConfig(DeclaredTable):
    field: Literal["output", "diff"] = "output"
    json_schema: dict[str, Any] | Path | None = Field(default=None, alias="schema")
    contains: Texts = ()
    not_contains: Texts = ()
    regex: Patterns = ()
    not_regex: Patterns = ()
    min_words: Count | None = None
    max_words: Count | None = None
    min_chars: Count | None = None
    max_chars: Count | None = None
    file_exists: Texts = ()
    python: Text | None = None
    run: tuple[str, ...] = ()
    timeout: float = Field(default=60, gt=0, le=86_400)
    refute_only: bool = False
    _folder: Path

    @property
    def folder(self) -> Path:
        """The config's folder: where commands run and paths start."""
        return self._folder

    @property
    def tests(self) -> dict[str, Any]:
        """The settings that test something, by the names that users write."""
        settings = self.model_dump(by_alias=True, exclude_defaults=True)
        return {key: settings[key] for key in _CHECK_TESTS if key in settings}

    @field_validator("json_schema", mode="before")
    @classmethod
    def _usable_schema(cls, schema: object, info: ValidationInfo) -> object:
        if isinstance(schema, str):
            inline = schema.lstrip().startswith("{")
            schema = json.loads(schema) if inline else config_folder(info).absolute() / schema
        if not isinstance(schema, dict | Path):
            raise ValueError("this takes a JSON Schema, or the path of a file that holds one")
        compile_schema(schema, config_folder(info))
        return schema

    @field_validator("python")
    @classmethod
    def _names_a_function(cls, reference: str, info: ValidationInfo) -> str:
        split_reference(reference, config_folder(info))
        return reference

    @field_validator("run", mode="before")
    @classmethod
    def _as_words(cls, command: object) -> object:
        return split_command(command) if isinstance(command, str) else command

    @field_validator("run")
    @classmethod
    def _program_exists(cls, command: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if not command:
            raise ValueError("the command is empty")
        find_program(command[0], config_folder(info))
        return command

    @model_validator(mode="after")
    def _tests_something(self, info: ValidationInfo) -> Self:
        if not self.tests:
            raise ValueError(f"this check tests nothing; give it one of {', '.join(_CHECK_TESTS)}")
        for least, most in (self.min_words, self.max_words), (self.min_chars, self.max_chars):
            if least is not None and most is not None and least > most:
                raise ValueError(f"nothing can pass: the minimum of {least} is above the maximum of {most}")
        self._folder = config_folder(info).absolute()
        return self


class RuleConfig(DeclaredTable):
    tools: Texts = Field(default=("*",), alias="tool", min_length=1)
    when: Expression | None = None
    forbid: bool = False
    confirm: bool = False
    after: Texts = ()
    record_from: Texts = ()
    same: Texts = ()
    require: Expression | None = None
    min_calls: Count | None = None
    max_calls: Count | None = None
    max_steps: Count | None = None
    message: Text | None = None
    on_breach: Literal["reject", "review"] | None = None

    @model_validator(mode="after")
    def _demands_something(self) -> Self:
        on_each_call = self.forbid or self.confirm or self.after or self.require
        counts_calls = self.min_calls or self.max_calls is not None
        if not (on_each_call or counts_calls or self.max_steps is not None):
            raise ValueError(f"this rule demands nothing; give it one of {', '.join(_RULE_DEMANDS)}")
        if on_each_call and "tools" not in self.model_fields_set:
            raise ValueError('name the calls that the rule is about in `tool`; "*" means all')
        if not (on_each_call or counts_calls) and self.model_fields_set & {"tools", "when"}:
            raise ValueError("`max_steps` counts all of the agent's turns; to count calls, use `max_calls`")
        if self.min_calls and (
            self.forbid or (self.max_calls is not None and self.max_calls < self.min_calls)
        ):
            raise ValueError("nothing can pass: the rule demands more calls than it allows")
        uses_record = any("record" in variables_in(text) for text in (self.when, self.require) if text)
        if self.after and self.record_from:
            raise ValueError("`after` gives the record too, so leave out `record_from`")
        if not (self.after or self.record_from) and (self.same or uses_record):
            raise ValueError(
                "`same` and `record` need an earlier call; name its tool in `after` or `record_from`"
            )
        return self


class ProbesConfig(Section):
    off: Texts = ()
    shadow: Texts = ()
