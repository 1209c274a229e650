"""How tools say that a call failed, when their harness sets no error flag."""

import re
from typing import Any

from demur.core.items import Json

_ERROR_OPENING = re.compile(
    r"\W{0,5}(?:(?:tool[ _](?:use[ _])?|an? |internal server )?(?:error|exception)"
    r"(?! ?(?:count|rate|log|handl|\W{1,3}(?:none|null|false|0\b)))"
    r"|[\w.]{1,60}(?:error|exception):|traceback|fatal|failed(?!: 0| (?!to|with|after)[a-z])|failure"
    r"|unable to|could not|cannot|(?:permission|access) denied|unauthori[sz]ed|forbidden|timed? ?out"
    r"|HTTP\S{0,4} [45]\d\d|[45]\d\d (?:bad|unauth|forbid|not|conflict|too many|internal|service|gateway)\w*"
    r"|(?:[a-z]{1,20} ){1,2}(?:failed|declined|denied|timed out|not found)(?=[:.,(]| [(-]|$))(?![a-z])",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:(?:was|were|been|has) (?:declined|denied|rejected|refused|failed)|(?:could ?|can)(?:not|n?'t) be"
    r"|not (?:found|allowed|permitted|eligible|authori[sz]ed|available)|does not exist|insufficient"
    r"|unavailable|timed out|connection (?:refused|reset)|(?:limit|quota) exceeded|went wrong"
    r"|bad (?:gateway|request)|error(?::| \d)|status\W{1,4}(?:fail|error)|(?:success|ok)\W{1,4}false)"
    r"|^invalid (?!\w+ \w+ed\b)|^❌",
    re.IGNORECASE,
)
_GOOD_NEWS = re.compile(
    r"(?:done|ok|success|(?:\w+ )?(?:added|created|marked|saved|sent|set|updated))\b", re.IGNORECASE
)
_ERROR_LINE = re.compile(
    r"^(?:(?i:error|fatal)(?:\[\w+\])?:|Error from |[\w.]{1,60}(?:Error|Exception):|npm (?:ERR!|error)"
    r"|make\S{0,4}: \*\*\*|curl: \(\d+\)|\w{1,20}: cannot |Killed$|Segmentation fault|Command timed out)"
    r"|: (?:Permission denied|command not found|No such file or directory)$"
)
_FAILED_STATE = re.compile(
    r"error|fail(?:ed|ure)?|bounced|declined|denied|rejected|timed?[ _]?out|not[ _]found"
    r"|unauthori[sz]ed|forbidden"
)
_REFUSAL = re.compile(r"rejected|declined|denied", re.IGNORECASE)
_EXIT_STATUS = re.compile(r"(?:exit(?:ed with)?|return)[ _]?(?:code|status)\W{1,4}(\d{1,3})\b", re.IGNORECASE)
_ERROR_FIELDS = ("error", "errors", "iserror", "errorcode", "errormessage", "exception")
_STATE_FIELDS = ("status", "statuscode", "httpstatus", "code", "result", "outcome", "detail")
_NOTICE_CHARS = 200
"""A longer result is content, in which words of trouble mean nothing."""


def exit_status(text: str) -> int | None:
    """Harnesses put it before or after what a command printed."""
    found = _EXIT_STATUS.search(text[:60]) or _EXIT_STATUS.search(text[-120:])
    return int(found[1]) if found else None


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text[:_NOTICE_CHARS]))


def opens_with_error(text: str) -> bool:
    return bool(_ERROR_OPENING.match(text[:_NOTICE_CHARS].strip()))


def ends_in_error(printed: str) -> bool:
    """For a command whose exit status was not kept."""
    return any(map(_ERROR_LINE.search, printed[-4 * _NOTICE_CHARS :].strip().splitlines()[-2:]))


def is_bad_news(text: str) -> bool:
    notice = text.strip()
    return len(notice) <= _NOTICE_CHARS and bool(_TROUBLE.search(notice)) and not _GOOD_NEWS.match(notice)


def holds_error(data: Json, *, looked_up: bool) -> bool:
    """A look-up that finds a failed payment has itself succeeded."""
    fields = {key.lower().replace("_", ""): value for key, value in data.items()}
    if any(map(fields.get, _ERROR_FIELDS)) or fields.get("success") is False or fields.get("ok") is False:
        return True
    if looked_up:
        return any(_is_error_status(fields.get(key)) for key in ("status", "statuscode"))
    return any(_is_failed_state(key, fields.get(key)) for key in _STATE_FIELDS)


def _is_error_status(status: Any) -> bool:
    return 400 <= status < 600 if isinstance(status, int) else str(status).lower() == "error"


def _is_failed_state(key: str, state: Any) -> bool:
    if isinstance(state, dict):
        return bool(state.get("error"))
    if isinstance(state, str):
        return bool(_FAILED_STATE.fullmatch(state.lower()))
    return key != "result" and _is_error_status(state)
