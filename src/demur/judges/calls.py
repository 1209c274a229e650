"""A question to a model and its reply, the same for every provider."""

from dataclasses import dataclass, field
from enum import StrEnum

from demur.core.items import Json
from demur.outbound.spending import Usage


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    schema: Json | None = None
    search: bool = False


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
    NO_KEY = "no_key"
    NO_CONSENT = "no_consent"
    CAPPED = "capped"


@dataclass(frozen=True, slots=True)
class Source:
    """A page that the API ties to the answer."""

    url: str
    title: str = ""
    passage: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    finish: Finish
    text: str = ""
    problem: str = ""
    """What went wrong, with any key scrubbed."""
    model: str | None = None
    """As the provider echoed it."""
    usage: Usage = field(default_factory=Usage)
    queries: tuple[str, ...] = ()
    searched: bool = False
    sources: tuple[Source, ...] = ()

    @property
    def grounded(self) -> bool:
        return self.finish is Finish.OK and self.searched and bool(self.sources)
