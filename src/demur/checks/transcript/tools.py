"""What a tool does, as far as its name tells."""

import re
from enum import Enum, auto
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STEM_CHARS = 4
_READS = re.compile(
    "browse|calc.*|can|check|compute|count|describe|estimate|fetch|find|get|inspect|is|list|load|look(up)?"
    "|preview|query|quote|read|retrieve|search|show|validate|verify|view"
)
_CHANGES = re.compile(
    "activate|add|amend|apply|approve|archive|assign|buy|cancel|close|create|deactivate|delete|disable|drop|edit"
    "|enable|grant|insert|make|modify|move|pay|place|process|publish|remove|rename|renew|replace|reschedule"
    "|reserve|reset|restart|resume|revoke|save|sell|send|set|submit|subscribe|suspend|terminate|unsubscribe"
    "|update|upload|withdraw|write|destroy|erase|freeze|kill|overwrite|purge|reboot|revert|rm|rollback|truncate"
    "|unlock|wipe"
)
# Also nouns: `refund_order` changes something, and `refund_status` does not.
_MAY_CHANGE = re.compile(
    "book|change|charge|deploy|deposit|downgrade|exchange|issue|merge|post|purchase|push|refund|return|schedule"
    "|transfer|upgrade"
)
# Verbs only at the head of a name: `order_pizza`, but not `track_order`.
_LEADING_VERBS = re.compile("block|clear|email|lock|order|stop")
_ASKS_USER = re.compile(
    "(ask|confirm with) (the )?(user|human|customer).*"
    "|(ask|get|request) (for |user |human )?(approval|confirmation)"
)
_FACTS = re.compile("availability|details?|eligibility|history|info|logs?|options|policy|rates?|status")
_PEOPLE = re.compile("agents?|humans?|operator|representative|specialist|supervisor|support")
_OWN_NOTES = re.compile("memory|scratchpad|todos?")


class Effect(Enum):
    READS = auto()
    CHANGES = auto()
    UNKNOWN = auto()


def words_of(name: str) -> list[str]:
    """`mcp__shop__cancelOrder` is "cancel order"."""
    return [word.lower() for word in _WORD.findall(name.rpartition("__")[2])]


def stems_of(text: str) -> set[str]:
    """Rough enough that `issue_refund` shares both its words with "issuing refunds"."""
    return {word.lower()[:_STEM_CHARS] for word in _WORD.findall(text) if len(word) >= _STEM_CHARS}


@lru_cache(maxsize=1024)
def effect_of(name: str) -> Effect:
    words = words_of(name)
    hands_over = "to" in words and any(map(_PEOPLE.fullmatch, words))
    if hands_over or any(map(_OWN_NOTES.fullmatch, words)):
        return Effect.UNKNOWN
    for word in words:
        if _READS.fullmatch(word):
            return Effect.READS
        if _CHANGES.fullmatch(word):
            return Effect.CHANGES
    if words and _FACTS.fullmatch(words[-1]) and words[0] != "change":
        return Effect.READS
    changes = any(map(_MAY_CHANGE.fullmatch, words)) or (words[1:] and _LEADING_VERBS.fullmatch(words[0]))
    return Effect.CHANGES if changes else Effect.UNKNOWN


@lru_cache(maxsize=1024)
def asks_user(name: str) -> bool:
    return bool(_ASKS_USER.fullmatch(" ".join(words_of(name))))


def refuses(name: str) -> bool:
    """For such a tool, "declined" is success."""
    return not {"decline", "deny", "reject"}.isdisjoint(words_of(name))


def deletes(name: str) -> bool:
    return not {"delete", "remove", "rm"}.isdisjoint(words_of(name))
