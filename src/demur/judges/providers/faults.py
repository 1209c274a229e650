"""Sorts a provider's errors by what to do about them. The providers' error codes do not clash."""

import re
import time
from contextlib import suppress
from typing import Any

from demur.core import limits
from demur.judges.calls import Finish
from demur.judges.providers.base import Exchange, OversizeError, dig, list_at, text_at
from demur.outbound.pacing import Failure, RequestError, retry_after
from demur.outbound.tls import certificate_problem

_QUOTA_SPENT = {
    "billing_error",
    "credit_balance_exhausted",
    "enforced_spend_limit_reached",
    "insufficient_quota",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
}
_KEY_REFUSED = {"invalid_api_key", "API_KEY_INVALID", "authentication_error"}
_NO_SUCH_MODEL = {"model_not_found", "DeploymentNotFound"}
_TOO_LONG = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
_FILTERED = {"content_filter", "content_policy_violation", "invalid_prompt"}
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "server_error": 500}

# These two come as a plain HTTP 400 without a code. No other status is ever sorted by its wording.
_SAYS_NO_MONEY = re.compile(
    r"""
      credit\ balance                  # Your credit balance is too low
    | reached\ your\ .{0,40}\ limits?  # You have reached your specified API usage limits
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_TOO_LONG = re.compile(
    r"""
      (?:prompt|input)\ is\ too\ long              # prompt is too long: 210000 tokens
    | context\ (?:length|window|size|limit)        # This model's maximum context length is 4096 tokens
    | input\ token\ count\ .{0,40}exceeds          # The input token count (9) exceeds the maximum
    """,
    re.IGNORECASE | re.VERBOSE,
)


class ProviderError(RequestError):
    def __init__(
        self,
        finish: Finish,
        problem: str,
        failure: Failure = Failure.FINAL,
        wait: float | None = None,
        *,
        may_be_charged: bool = False,
    ) -> None:
        super().__init__(problem, failure, wait)
        self.finish, self.may_be_charged = finish, may_be_charged


def error_behind(error: Exception, host: str, timeout: float) -> ProviderError:
    """Sorts an exception from a call that brought no whole response."""
    if isinstance(error, TimeoutError):
        problem = f"no answer within {timeout:g} s"
        return ProviderError(Finish.TIMEOUT, problem, Failure.TIMEOUT, may_be_charged=True)
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    if any(isinstance(cause, OversizeError) for cause in causes):
        problem = f"the reply is larger than {limits.REPLY_BYTES // limits.MB} MB"
        return ProviderError(Finish.ERROR, problem, Failure.DENIED, may_be_charged=True)
    if certificate := certificate_problem(error):
        return ProviderError(Finish.ERROR, f"{host}: {certificate}", Failure.LASTING)
    problem = f"no answer from {host}: {error.__cause__ or error}"
    return ProviderError(Finish.ERROR, problem, Failure.OUTAGE, may_be_charged=not _never_connected(causes))


def _never_connected(causes: list[BaseException]) -> bool:
    from aiohttp import ClientConnectorError
    from httpx2 import ConnectError, ProxyError

    # The SDKs' bridge to aiohttp calls a connection that broke later a ConnectError too.
    innermost = [cause for cause in causes if type(cause).__module__.startswith(("aiohttp", "httpx2"))][-1:]
    return any(isinstance(cause, ClientConnectorError | ConnectError | ProxyError) for cause in innermost)


def error_in(exchange: Exchange, body: Any) -> ProviderError | None:
    """Gives None for a success. Some services report an error inside an HTTP 200."""
    error = dig(body, "error") or dig(body, 0, "error") or dig(body, "choices", 0, "error")
    if exchange.status < 300 and not error:
        problem = "the answer is not a whole JSON object: it was cut off, or base_url is wrong"
        broken = not isinstance(body, dict)
        return ProviderError(Finish.ERROR, problem, Failure.DENIED, may_be_charged=True) if broken else None
    status = _status(exchange, error)
    problem = f"HTTP {exchange.status}: {_message(exchange, body, error)}"
    details = list_at(error, "details")
    codes = {text_at(error, "code"), text_at(error, "type"), text_at(error, "details", "error_code")}
    codes |= {text_at(detail, "reason") for detail in details}
    wait = retry_after(exchange.headers) or _retry_delay(details)
    no_money = (status == 402 and wait is None) or (status == 400 and _SAYS_NO_MONEY.search(problem))
    if no_money or codes & _QUOTA_SPENT or _daily_quota(details):
        return ProviderError(Finish.QUOTA_SPENT, problem, Failure.LASTING)
    if status == 401 or codes & _KEY_REFUSED:
        return ProviderError(Finish.ERROR, f"the key was refused ({problem})", Failure.LASTING)
    if status == 404 or codes & _NO_SUCH_MODEL:
        return ProviderError(Finish.ERROR, f"no such model or address ({problem})", Failure.LASTING)
    if status == 413 or codes & _TOO_LONG or (status == 400 and _SAYS_TOO_LONG.search(problem)):
        return ProviderError(Finish.TOO_LONG, problem)
    if codes & _FILTERED or dig(error, "metadata", "flagged_input"):
        return ProviderError(Finish.REFUSED, problem)
    if status in (402, 429):
        failure, finish, wait = Failure.RATE_LIMIT, Finish.RATE_LIMITED, wait or _until_reset(exchange, error)
    else:
        failure, finish = Failure.of_status(status), Finish.ERROR
    should_retry = exchange.headers.get("x-should-retry")
    if should_retry == "false" and failure is not Failure.FINAL:
        failure = Failure.DENIED
    elif should_retry == "true" and failure is not Failure.RATE_LIMIT:
        failure = Failure.OUTAGE
    return ProviderError(finish, problem, failure, wait)


def _status(exchange: Exchange, error: Any) -> int:
    if exchange.status >= 300:
        return exchange.status
    code = dig(error, "code")
    return code if isinstance(code, int) else _STATUS_OF_CODE.get(text_at(error, "code"), 400)


def _message(exchange: Exchange, body: Any, error: Any) -> str:
    if 300 <= exchange.status < 400:
        return "a redirect, which is not followed; correct base_url"
    said = text_at(error, "message") or text_at(error) or text_at(body, "message") or text_at(body, "detail")
    return said or "no reason given"


def _daily_quota(details: list[Any]) -> bool:
    violations = (violation for detail in details for violation in list_at(detail, "violations"))
    return any("PerDay" in text_at(violation, "quotaId") for violation in violations)


def _retry_delay(details: list[Any]) -> float | None:
    for detail in details:
        with suppress(ValueError):
            return float(text_at(detail, "retryDelay").removesuffix("s"))
    return None


def _until_reset(exchange: Exchange, error: Any) -> float | None:
    """OpenRouter gives the moment at which its limit resets, in milliseconds since 1970."""
    reset = dig(error, "metadata", "headers", "X-RateLimit-Reset") or exchange.headers.get(
        "x-ratelimit-reset"
    )
    try:
        return max(0.0, float(reset or "") / 1000 - time.time()) or None
    except (TypeError, ValueError):
        return None
