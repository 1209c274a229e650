"""A question to a model and its reply, the same for every provider."""

import json
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from demur.core.items import Json
from demur.core.routing import NOT_ASKED
from demur.judges.cited_pages import CitedPage
from demur.outbound.spending import Usage

_CODE_FENCE = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    schema: Json | None = None
    search: bool = False

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.user}"

    @property
    def size(self) -> int:
        return len(self.system) + len(self.user)

    def encodable(self) -> "Request":
        """JSON input can hold half a surrogate pair, which UTF-8 cannot."""
        return (
            self if self.user.isascii() else replace(self, user=self.user.encode(errors="replace").decode())
        )


class Finish(StrEnum):
    """How a call ended. Only `OK` can carry a verdict."""

    OK = "ok"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    PAUSED = "paused"
    TOO_LONG = "too_long"
    RATE_LIMITED = "rate_limited"
    QUOTA_SPENT = "quota_spent"
    TIMEOUT = "timeout"
    ERROR = "error"
    MALFORMED = "malformed"
    """The service answered, in a shape that its API does not describe."""
    NO_KEY = "no_key"
    NO_CONSENT = "no_consent"
    CAPPED = "capped"

    @property
    def unanswered(self) -> bool:
        """The model had the question, and gave no whole answer."""
        return self in (Finish.REFUSED, Finish.TRUNCATED, Finish.PAUSED)

    @property
    def unavailable(self) -> bool:
        """The model could not be reached, which says nothing of it or of the question."""
        return self in NOT_ASKED

    @property
    def unsent(self) -> bool:
        return self in (Finish.NO_KEY, Finish.NO_CONSENT, Finish.CAPPED)


@dataclass(frozen=True, slots=True)
class Reply:
    finish: Finish
    text: str = ""
    problem: str = ""
    """What went wrong, with any key scrubbed."""
    model: str | None = None
    """This is the value that the provider echoed."""
    effort: str | None = None
    """The reasoning effort, where the provider echoes it."""
    usage: Usage = field(default_factory=Usage)
    queries: tuple[str, ...] = ()
    searched: bool = False
    sources: tuple[CitedPage, ...] = ()
    seconds: float = 0
    """Spent waiting for the provider, over every attempt; not for a turn or a retry."""

    @property
    def grounded(self) -> bool:
        return self.finish is Finish.OK and self.searched and bool(self.sources)

    def as_object(self) -> Json:
        """Gives the one JSON object that the text is, in a code fence or not, or else an empty one."""
        try:
            answer = _DECODER.decode(_CODE_FENCE.sub(r"\1", self.text.strip()))
        except (ValueError, RecursionError):
            return {}
        return answer if isinstance(answer, dict) else {}

    def continued_by(self, leg: "Reply") -> "Reply":
        return replace(
            leg,
            searched=self.searched or leg.searched,
            queries=self.queries + leg.queries,
            sources=self.sources + leg.sources,
        )

    def without(self, key: str) -> "Reply":
        """A server can repeat the key in any field."""

        def clean(text: str) -> str:
            return text.replace(key, "[key]")

        return replace(
            self,
            text=clean(self.text),
            problem=clean(self.problem),
            model=self.model and clean(self.model),
            effort=self.effort and clean(self.effort),
            queries=tuple(map(clean, self.queries)),
            sources=tuple(
                CitedPage(clean(source.url), clean(source.title), clean(source.passage), source.opaque)
                for source in self.sources
            ),
        )


def _unless_repeated(pairs: list[tuple[str, Any]]) -> Json:
    """Two verdicts are no verdict."""
    answer = dict(pairs)
    return answer if len(answer) == len(pairs) else {}


_DECODER = json.JSONDecoder(object_pairs_hook=_unless_repeated)
