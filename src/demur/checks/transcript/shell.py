"""What a command does, as far as its words tell."""

import re

_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_LOOKS = re.compile(
    r"(?:[ef]?grep|rg|diff|cmp|which|ls|find|cat|head|tail|wc|echo|pwd|cd"
    r"|git (?:status|log|diff|show|grep)|\w+ logs)\b"
)
_DESTRUCTIVE = {
    "delete remove": re.compile(
        r"(?:sudo |git )?rm |(?:delete from|drop \w+|truncate) |\S+ (?:delete|destroy)\b", re.IGNORECASE
    ),
    "update modify": re.compile(r"(?:update \S+ set|insert into|alter table) ", re.IGNORECASE),
    "push": re.compile(r"git push\b"),
}


def steps_of(command: str) -> list[str]:
    return [step.strip() for step in _SEPARATOR.split(command) if step.strip()]


def only_looks(command: str) -> bool:
    """Such commands also exit with 1 to say "none" or "they differ"."""
    steps = steps_of(command)
    return bool(steps) and all(_LOOKS.match(step) and " > " not in step for step in steps)


def ends_by_looking(command: str) -> bool:
    return any(map(only_looks, steps_of(command)[-1:]))


def harm_of(command: str) -> str:
    """The verbs that a policy would use for what it does; empty unless that is hard to undo."""
    steps = steps_of(command)
    return " ".join(verbs for verbs, pattern in _DESTRUCTIVE.items() if any(map(pattern.match, steps)))
