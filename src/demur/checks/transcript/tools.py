"""What a tool does, as far as its name tells."""

import re
from enum import Enum, auto
from functools import lru_cache

from demur.checks.transcript.patterns import verbose, word_set

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STEM_CHARS = 4
_READS = word_set(
    """browse calc calculate calculator can check compute count describe estimate fetch find get glob grep
    inspect is list load look lookup ls preview query quote read retrieve search show validate verify view"""
)
_CHANGES = word_set(
    """activate add amend apply approve archive assign buy cancel close create deactivate delete destroy
    disable drop edit enable erase freeze grant insert kill make modify move overwrite pay place process
    publish purge reboot remove rename renew replace reschedule reserve reset restart resume revert revoke rm
    rollback save sell send set submit subscribe suspend terminate truncate unlock unsubscribe update upload
    wipe withdraw write"""
)
# These are also nouns: `refund_order` changes something, and `refund_status` does not.
_MAY_CHANGE = word_set(
    """book change charge deploy deposit downgrade exchange issue merge patch post purchase push put refund
    return schedule transfer upgrade"""
)
# These are verbs only at the head of a name: `order_pizza`, but not `track_order`.
_LEADING_VERBS = word_set("block clear email lock order stop")
_FACTS = word_set(
    "availability detail details eligibility history info log logs options policy rate rates status"
)
_PEOPLE = word_set("agent agents human humans operator representative specialist supervisor support")
_OWN_NOTES = word_set("memory scratchpad todo todos")
_REPLY = word_set("answer complete done final message reply respond response result say task to user")
_ASKS_USER = verbose(
    r"""
      (?:ask|confirm\ with) \ (?:the\ )? (?:user|human|customer) .*             # AskUserQuestion
    | (?:ask|get|request) \ (?:for\ |user\ |human\ )? (?:approval|confirmation)  # request_approval
    """
)


class Effect(Enum):
    READS = auto()
    CHANGES = auto()
    UNKNOWN = auto()


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Splits a name: `mcp__shop__cancelOrder` is "cancel order"."""
    return tuple(word.lower() for word in _WORD.findall(name.rpartition("__")[2]))


def stems_of(text: str) -> set[str]:
    """The stems are rough enough that `issue_refund` shares both its words with "issuing refunds"."""
    return {word.lower()[:_STEM_CHARS] for word in _WORD.findall(text) if len(word) >= _STEM_CHARS}


@lru_cache(maxsize=1024)
def effect_of(name: str) -> Effect:
    words = words_of(name)
    if hands_over(name) or _keeps_own_notes(words) or "stdin" in words:
        return Effect.UNKNOWN
    for word in words:
        if word in _READS:
            return Effect.READS
        if word in _CHANGES:
            return Effect.CHANGES
    if words and words[-1] in _FACTS and words[0] != "change":
        return Effect.READS
    changes = not _MAY_CHANGE.isdisjoint(words) or (words[1:] and words[0] in _LEADING_VERBS)
    return Effect.CHANGES if changes else Effect.UNKNOWN


def _keeps_own_notes(words: tuple[str, ...]) -> bool:
    """`update_plan` is the agent's own list of steps, and `cancel_plan` is a customer's subscription."""
    return words == ("update", "plan") or not _OWN_NOTES.isdisjoint(words)


@lru_cache(maxsize=1024)
def verb_of(name: str) -> str:
    """Gives the word for the change that a tool makes: "refund" for `issue_refund`. It may be empty."""
    verbs = [word for word in words_of(name) if word in _CHANGES or word in _MAY_CHANGE]
    return next((verb for verb in verbs if verb not in ("issue", "make", "process", "submit")), "")


def only_thinks(name: str) -> bool:
    """Such a tool keeps the agent's own notes, asks the user or ends the run."""
    words = words_of(name)
    return _keeps_own_notes(words) or asks_user(name) or not {"think", "thinking", "finish"}.isdisjoint(words)


def answers_user(name: str) -> bool:
    """Some frameworks make the agent's reply a call, as in `final_answer`."""
    return _REPLY.issuperset(words_of(name))


def hands_over(name: str) -> bool:
    words = words_of(name)
    return ("to" in words and not _PEOPLE.isdisjoint(words)) or not {"escalate", "handoff"}.isdisjoint(words)


@lru_cache(maxsize=1024)
def asks_user(name: str) -> bool:
    return bool(_ASKS_USER.fullmatch(" ".join(words_of(name))))


def refuses(name: str) -> bool:
    """For such a tool, "declined" is success."""
    return not {"decline", "deny", "reject"}.isdisjoint(words_of(name))


def deletes(name: str) -> bool:
    return not {"delete", "remove", "rm"}.isdisjoint(words_of(name))
