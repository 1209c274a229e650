"""Tells a passing fault from a lasting one, by status and error code. The providers' codes do not clash."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from demur.judges.calls import Finish
from demur.judges.providers.base import Exchange, dig, list_at, text_at
from demur.outbound.lanes import retry_after

_QUOTA_SPENT = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
}
_KEY_REFUSED = {"invalid_api_key", "API_KEY_INVALID", "authentication_error"}
_TOO_LONG = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "server_error": 500}


@dataclass(frozen=True, slots=True)
class ProviderFault:
    finish: Finish
    problem: str
    passing: bool = False
    """The same request may succeed later."""
    wait: float | None = None
    """The seconds that the provider asked for."""
    lasting: bool = False
    """No other request will succeed either."""


def fault_in(exchange: Exchange, body: Any) -> ProviderFault | None:
    """None for a success. Some services report an error inside an HTTP 200."""
    error = dig(body, "error") or dig(body, 0, "error") or dig(body, "choices", 0, "error")
    if exchange.status < 300 and not error:
        return None
    status = _status(exchange, error)
    problem = f"HTTP {exchange.status}: {_message(exchange, body, error)}"
    details = list_at(error, "details")
    codes = {text_at(error, "code"), text_at(error, "type"), text_at(error, "details", "error_code")}
    codes |= {text_at(detail, "reason") for detail in details}
    wait = retry_after(exchange.headers) or _retry_delay(details)
    if codes & _QUOTA_SPENT or _daily_quota(details) or (status == 402 and wait is None):
        return ProviderFault(Finish.QUOTA_SPENT, problem, lasting=True)
    if status == 401 or codes & _KEY_REFUSED:
        return ProviderFault(Finish.ERROR, f"the key was refused ({problem})", lasting=True)
    if status == 413 or codes & _TOO_LONG:
        return ProviderFault(Finish.TOO_LONG, problem)
    limited = status in (402, 429)
    passing = limited or status in (408, 409) or status >= 500
    passing = {"true": True, "false": False}.get(exchange.headers.get("x-should-retry", ""), passing)
    return ProviderFault(Finish.RATE_LIMITED if limited else Finish.ERROR, problem, passing, wait)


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
