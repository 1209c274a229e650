"""What the other model may read of a user's files: everything but earlier verdicts and people's details."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.core.errors import InputError
from demur.core.location import Location

AUDIT_END = "<!-- end of checkpoint audit -->"

_GAP = r"[\W_]{1,3}"
_AUDIT_TITLE = re.compile(
    rf"""
    (?:\\paragraph|(?:<\w{{1,10}}>){{1,3}})? [\W\d_]{{0,20}}                  # <p><b>3.
    (?:(?:design|freeze|editorial|decision|cross|model|blind){_GAP}){{0,4}}  # Design-Freeze
    checkpoint {_GAP} audit                                                  # Checkpoint Audit
    (?:[\W_]{{0,9}}$ | [*_]*\ ?[:(\[—–}}] | </)                              # **: and no running sentence
    """,
    re.IGNORECASE | re.VERBOSE,
)
_AUDIT_HEADING = re.compile(
    rf"""
      (?:checkpoint|freeze|cross.model) {_GAP} audit   # Design freeze audit
    | cross.model {_GAP} checkpoint                    # Cross-model checkpoint
    """,
    re.IGNORECASE | re.VERBOSE,
)
_AUDIT_FIELD = re.compile(
    r"""
      checkpoint.?audit ["'] \ ?:                        # "checkpoint_audit":
    | <h\d[^<>]{0,99}> [^<]{0,99} checkpoint.audit       # <h2>Checkpoint Audit
    """,
    re.IGNORECASE | re.VERBOSE,
)
_VERDICT_LINE = re.compile(
    r"""
      \[CROSS-MODEL-(?:CHECKPOINT|ERROR|FINDING|DISAGREEMENT)   # [CROSS-MODEL-ERROR: timeout]
    | (?i: ^[\W_]{0,9} (?:primary(?:'s)?|cross.model) [ _]      # - **Primary decision**:
           (?:decision|confidence|verdict) ["*_ ]{0,3} [:|] )
    """,
    re.VERBOSE,
)
_MARKDOWN_HEADING = re.compile(r" {0,3}(#{1,6})(?!#)")
_LATEX_HEADING = re.compile(r"\s*\\((?:sub){0,2})section\b")
_UNDERLINE = re.compile(r" {0,3}(?:(=+)|-{2,})\s*$")
_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_UNMARKED = 2
"""The level of a title in bold or plain text. It is high, since cutting too much is the lesser harm."""

_PERSONAL = r"(?:(?:corresponding\ )?authors?|affiliations?|institut(?:e|ions?)|e-?mail|orcid|reviewer\ name)"
_PERSONAL_FIELD = re.compile(
    rf"""
    ^( [ \t>*_|-]{{0,9}} {_PERSONAL} [*_]{{0,2}} (?::|\ ?\|) )   # - **Authors**:
    (?: [*_]{{0,2}} (?:\n(?:[ \t]+\S|-\ ).*)+                    # a list on the lines below
      | .* )                                                     # or the rest of the line
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_PERSONAL_COMMAND = re.compile(
    rf"""
    ( \\{_PERSONAL} (?:\[[^]]{{0,99}}])? )                       # \author[1]
    \{{ (?:[^{{}}]|\{{[^{{}}]{{0,999}}}}){{0,2000}}+ }}          # its argument, with one level of braces
    """,
    re.VERBOSE,
)
_EMAIL = re.compile(
    r"""
    (?<![\w.+-]) [\w.+-]{1,64}                           # first.last
    @ [\w-]{1,63} (?:\.[\w-]{1,63})* \.[a-zA-Z]{2,}      # @example.org
    """,
    re.VERBOSE,
)
_LINK = re.compile(r"https?://\S+", re.IGNORECASE)
_CREDENTIAL = re.compile(
    r"""
      //[^/@]+@                                                       # https://user:password@
    | [?&] [\w-]{0,30} (?:token|key|sig|signature|secret|view_only)=  # ?access_token=
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    text: str
    """Without its audit section, whose lines are left blank so that the others keep their numbers."""

    @classmethod
    def without_audit(cls, name: str, text: str) -> "Document":
        lines = text.split("\n")
        for section in audit_sections(lines):
            lines[section] = [""] * (section.stop - section.start)
        for number, line in enumerate(lines, 1):
            if _AUDIT_FIELD.search(line):
                problem = "an audit in JSON or HTML cannot be cut out, and would unblind the check; remove it"
                raise InputError(problem, Location(name, number))
        return cls(name, "\n".join("" if _VERDICT_LINE.search(line) else line for line in lines))

    @property
    def payload(self) -> str:
        """The payload is the same with an audit section as without: not even the gap shows."""
        text = _LINK.sub(
            lambda link: "[link withheld]" if _CREDENTIAL.search(link[0]) else link[0], self.text
        )
        text = _PERSONAL_COMMAND.sub(r"\1{[withheld]}", _PERSONAL_FIELD.sub(r"\1 [withheld]", text))
        return re.sub(r"\n{3,}", "\n\n", _EMAIL.sub("[address withheld]", text)).strip()


def audit_sections(lines: Sequence[str]) -> Iterator[slice]:
    """Each runs to its end mark, or else to the next heading of its own rank or above."""
    start, rank, fenced = None, 0, False
    for number, line in enumerate(lines):
        level = _heading_level(line, lines[number + 1] if number + 1 < len(lines) else "")
        if start is not None:
            fenced ^= bool(_FENCE.match(line))
            if line.strip() == AUDIT_END:
                yield slice(start, number + 1)
                start = None
            elif level and level <= rank and not fenced:
                yield slice(start, number)
                start = None
        if start is None and (_AUDIT_HEADING.search(line) if level else _is_unmarked_title(line)):
            start, rank, fenced = number, level or _UNMARKED, False
    if start is not None:
        yield slice(start, len(lines))


def with_audit(text: str, audit: str) -> str:
    """Puts the audit in place of the last audit section, or at the end."""
    lines = text.split("\n")
    if sections := list(audit_sections(lines)):
        rest = "\n".join(lines[sections[-1].stop :]).lstrip("\n")
        return "\n".join([*lines[: sections[-1].start], audit, *([""] if rest else []), rest])
    return f"{text.rstrip()}\n\n{audit}\n"


def _is_unmarked_title(line: str) -> bool:
    """An entry in a table of contents is a link, and opens no section."""
    return bool(_AUDIT_TITLE.match(line)) and "](#" not in line


def _heading_level(line: str, following: str) -> int | None:
    if marks := _MARKDOWN_HEADING.match(line):
        return len(marks[1])
    if command := _LATEX_HEADING.match(line):
        return 1 + len(command[1]) // len("sub")
    # `Decision: sound` above a rule is a field of the section, though Markdown would set it as a heading.
    if line[:1].isalnum() and ":" not in line and (underline := _UNDERLINE.match(following)):
        return 1 if underline[1] else 2
    return None
