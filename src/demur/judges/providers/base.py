"""What a provider's module supplies, and how it reads JSON that may lack anything."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from demur.config.judges import JudgeConfig, is_loopback
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.endpoints import NO_KEY, Endpoint
from demur.outbound.spending import Usage


@dataclass(frozen=True, slots=True)
class Exchange:
    """An HTTP answer of any status, unparsed."""

    status: int
    headers: Mapping[str, str]
    content: bytes | str


class Api(ABC):
    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        self.judge = judge
        self.url = endpoint.url
        self.key = endpoint.key or NO_KEY

    @property
    def http_options(self) -> Json:
        """Consent was for one host: follow no redirect, and keep local traffic away from a proxy."""
        stays_here = self.judge.local or is_loopback(self.url)
        return {"follow_redirects": False, "trust_env": not stays_here, "timeout": None}

    @abstractmethod
    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        """`paused` holds the bodies of the earlier legs of a turn that the provider paused."""

    @abstractmethod
    async def post(self, payload: Json) -> Exchange: ...

    @abstractmethod
    def read(self, body: Json) -> Reply: ...

    @abstractmethod
    async def close(self) -> None: ...

    def adapt(self, payload: Json, complaint: str) -> bool:
        """Learn from a rejected request. True if the next payload will differ from this one."""
        return False


def dig(value: Any, *path: str | int) -> Any:
    """None wherever the path breaks off."""
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def of_type(parts: list[Any], kind: str) -> list[Json]:
    return [part for part in parts if dig(part, "type") == kind]


def usage_of(counts: Any, inputs: Sequence[str], outputs: Sequence[str]) -> Usage:
    def total(names: Sequence[str]) -> int:
        return sum(count for name in names if type(count := dig(counts, name)) is int and count > 0)

    return Usage(input_tokens=total(inputs), output_tokens=total(outputs))


def ending(state: str, meanings: Mapping[str, Finish], refusal: str = "") -> tuple[Finish, str]:
    """How a reply ended and, unless it ended well, why. An unknown state is a failure."""
    if refusal:
        return Finish.REFUSED, f"the model refused: {refusal}"
    if not state:
        return Finish.MALFORMED, "the reply does not say how it ended"
    finish = meanings.get(state, Finish.ERROR)
    advice = "; raise max_output_tokens" if finish is Finish.TRUNCATED else ""
    return finish, "" if finish is Finish.OK else f"the reply ended with {state}{advice}"
