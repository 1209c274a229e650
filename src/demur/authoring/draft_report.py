"""Drafted rules as TOML to keep, or as JSON."""

import json
from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from demur.authoring.drafting import Drafts
from demur.authoring.trial_report import in_words, record_json
from demur.core.items import Json
from demur.core.runs import counted
from demur.reports.terminal import one_line

_COMMENT_CHARS = 100


def drafts_toml(drafts: Drafts) -> str:
    if not drafts.kept:
        return ""
    lines = _comment(
        f"Drafted by {drafts.model}. Read each rule, and copy those that you want into demur.toml. "
        "A rule changes no outcome until you delete its `shadow = true`."
    )
    for draft, record in zip(drafts.kept, drafts.trial.rules, strict=True):
        tried = drafts.trial.runs.total()
        result = in_words(drafts.trial, record) if tried else "There is no decided run to try it on yet."
        lines += ["", *_comment(f"Carries out: {draft.sentence}"), *_comment(result)]
        for run, truth, message in record.examples:
            lines += _comment(f"{truth} {run}: {message}", indent="  ")
        lines += ["[[rule]]", *(f"{key} = {_toml(value)}" for key, value in draft.table.items())]
    return "\n".join(lines) + "\n"


def drafts_json(drafts: Drafts) -> Json:
    kept = zip(drafts.kept, drafts.trial.rules, strict=True)
    return {
        "model": drafts.model,
        "drafts": [
            {"sentence": draft.sentence, "rule": draft.table, "trial": record_json(drafts.trial, record)}
            for draft, record in kept
        ],
        "dropped": [dropped._asdict() for dropped in drafts.dropped],
        "toml": drafts_toml(drafts),
    }


def summary(drafts: Drafts) -> Iterator[str]:
    yield from (f"Dropped {name}: {reason}." for name, reason in drafts.dropped)
    yield (
        f"{counted(len(drafts.kept), 'draft')} to read. Nothing was installed."
        if drafts.kept
        else "No draft was usable."
    )


def _comment(text: str, indent: str = "") -> list[str]:
    return wrap(
        one_line(text), _COMMENT_CHARS, initial_indent=f"# {indent}", subsequent_indent=f"# {indent * 2}"
    )


def _toml(value: Any) -> str:
    """Printable text and numbers are written in TOML as in JSON."""
    if isinstance(value, tuple):
        return _toml(value[0]) if len(value) == 1 else f"[{', '.join(map(_toml, value))}]"
    is_plainer_as_literal = isinstance(value, str) and '"' in value and "'" not in value
    return f"'{value}'" if is_plainer_as_literal else json.dumps(value, ensure_ascii=False)
