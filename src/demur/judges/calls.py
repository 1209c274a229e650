"""A question to a model and its reply, the same for every provider."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from demur.core.items import Json
from demur.outbound.spending import Usage


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    schema: Json | None = None
    search: bool = False

    @property
    def text(self) -> str:
        return f"{self.system}\n\n{self.user}"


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


@dataclass(frozen=True, slots=True)
class Source:
    """A page that the API ties to the answer."""

    url: str
    title: str = ""
    passage: str = ""
    """Quoted from the page by the API, never written by the model."""
    opaque: bool = False
    """The API hides which page it is behind a redirect."""


@dataclass(frozen=True, slots=True)
class Reply:
    finish: Finish
    text: str = ""
    problem: str = ""
    """What went wrong, with any key scrubbed."""
    model: str | None = None
    """As the provider echoed it."""
    effort: str | None = None
    """The reasoning effort, where the provider echoes it."""
    usage: Usage = field(default_factory=Usage)
    queries: tuple[str, ...] = ()
    searched: bool = False
    sources: tuple[Source, ...] = ()

    @property
    def grounded(self) -> bool:
        return self.finish is Finish.OK and self.searched and bool(self.sources)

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
                Source(clean(source.url), clean(source.title), clean(source.passage), source.opaque)
                for source in self.sources
            ),
        )
