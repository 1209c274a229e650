"""What a provider's module supplies, and how it reads JSON that may lack anything."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from ssl import PROTOCOL_TLS_CLIENT, SSLContext
from typing import TYPE_CHECKING, Any, ClassVar

from demur.config.judges import JudgeConfig, is_loopback
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.endpoints import Endpoint
from demur.outbound.spending import Usage
from demur.outbound.tls import tls_context

if TYPE_CHECKING:
    import httpx2

SAFE_OUTPUT_TOKENS = 4096
"""Every model accepts this allowance for its output."""

_NO_KEY = "no-key"
"""The SDKs would take an empty key as leave to find one themselves."""
_ABOUT_OUTPUT_TOKENS = re.compile(r"max_?(?:output_?)?tokens", re.IGNORECASE)  # maxOutputTokens
_ABOUT_SCHEMA = re.compile(
    r"""
      schema | structured\ output        # 'json_schema' is not supported with this model
    | text\.format | output[_\ ]format   # Invalid parameter: 'text.format'
    | json\ mode                         # JSON mode is not enabled for this model
    """,
    re.IGNORECASE | re.VERBOSE,
)


class OversizeError(Exception):
    """The response passed `limits.REPLY_BYTES`, and the rest of it was not read."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """An HTTP answer of any status, unparsed."""

    status: int
    headers: Mapping[str, str]
    content: bytes | str


class ProviderApi(ABC):
    """One provider's protocol. Consent, pacing, retries, caps and deadlines are the model client's work."""

    default_output_tokens: ClassVar[int] = 25_000
    """Hidden reasoning counts toward the allowance, and can take most of this."""
    default_timeout: ClassVar[float] = 600

    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        self.judge, self.endpoint = judge, endpoint
        self.key = endpoint.key or _NO_KEY
        self.output_tokens = judge.max_output_tokens or self.default_output_tokens
        self.timeout = judge.timeout or self.default_timeout
        self.enforces_schema = True

    @abstractmethod
    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        """`paused` holds the bodies of the earlier legs of a turn that the provider paused."""

    @abstractmethod
    async def post(self, payload: Json) -> Exchange:
        """Sends the payload through an httpx2 client that was made with `http_options`."""

    @abstractmethod
    def read(self, body: Json) -> Reply: ...

    @abstractmethod
    async def close(self) -> None: ...

    def adapt(self, payload: Json, complaint: str) -> None:
        """Learns from a rejected payload. The request is sent again if its payload then differs."""
        if _ABOUT_SCHEMA.search(complaint):
            self.enforces_schema = False
        elif _ABOUT_OUTPUT_TOKENS.search(complaint) and not self.judge.max_output_tokens:
            self.output_tokens = SAFE_OUTPUT_TOKENS

    def instructions(self, request: Request) -> str:
        """Gives the system prompt, with the schema in it where the server will not enforce one."""
        if request.schema and not self.enforces_schema:
            return f"{request.system}\n\nReply in json that fits this schema: {json.dumps(request.schema)}"
        return request.system

    @property
    def http_options(self) -> Json:
        """Consent was for one host: follow no redirect, and keep local traffic away from a proxy."""
        from demur.judges.providers.bounded import bound_response

        url = self.endpoint.url
        return {
            "follow_redirects": False,
            "trust_env": not (self.judge.local or is_loopback(url)),
            "timeout": None,
            # Loading certificates is slow, and plain HTTP needs none.
            "verify": tls_context() if url.lower().startswith("https:") else SSLContext(PROTOCOL_TLS_CLIENT),
            "event_hooks": {"request": [self._add_extras], "response": [bound_response]},
        }

    async def _add_extras(self, request: "httpx2.Request") -> None:
        headers, query = self.endpoint.headers, self.endpoint.query
        # A compressed reply could grow past the limit on its size in one step.
        request.headers["accept-encoding"] = "identity"
        if self.endpoint.secrets and not self.endpoint.key:
            # The server may refuse the stand-in before it looks at the user's own header.
            for name in [name for name, value in request.headers.items() if value.endswith(_NO_KEY)]:
                del request.headers[name]
        if headers:
            request.headers.update(headers)
        if query:
            request.url = request.url.copy_merge_params(query)


def dig(value: Any, *path: str | int) -> Any:
    """Follows a path into JSON, and gives None wherever it breaks off."""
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
    """Tells how a reply ended and, unless it ended well, why. An unknown state is a failure."""
    if refusal:
        return Finish.REFUSED, f"the model refused: {refusal}"
    if not state:
        return Finish.MALFORMED, "the reply does not say how it ended"
    finish = meanings.get(state, Finish.ERROR)
    advice = "; raise max_output_tokens" if finish is Finish.TRUNCATED else ""
    return finish, "" if finish is Finish.OK else f"the reply ended with {state}{advice}"
