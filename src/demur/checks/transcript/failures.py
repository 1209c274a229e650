"""How tools say that a call failed, when their harness sets no error flag."""

import re
from typing import Any

from demur.checks.transcript.patterns import any_of, verbose
from demur.core.items import Json

_EXCEPTION = r"[\w.]{1,60} (?:Error|Exception) :"  # requests.HTTPError:
_NO_ERROR_AFTER_ALL = r"\ ? (?: count | rate | log | handl | \W{1,3} (?:none|null|false|0\b) )"  # error: none
_HTTP_REASON = any_of("bad, unauth, forbid, not, conflict, too many, internal, service, gateway")
_FAILING_WORDS = any_of(
    "traceback, fatal, failure, unable to, could not, cannot, permission denied, access denied,"
    "unauthori[sz]ed, forbidden, timed? ?out"
)
_ERROR_OPENING = verbose(
    rf"""
    \W{{0,5}} (?:
        (?: tool[\ _](?:use[\ _])? | an?\  | internal\ server\  )?
        (?:error|exception) (?!{_NO_ERROR_AFTER_ALL})
      | {_EXCEPTION} | {_FAILING_WORDS}
      | failed (?! :\ 0 | \ (?!to|with|after)[a-z] )               # "Failed to connect", not "Failed payment"
      | HTTP\S{{0,4}} \ [45]\d\d | [45]\d\d \ {_HTTP_REASON} \w*       # HTTP 503, 404 Not Found
      | (?:[a-z]{{1,20}}\ ){{1,2}} (?:failed|declined|denied|timed\ out|not\ found)
        (?= [:.,(] | \ [(-] | $ )                                     # Payment declined.
    ) (?![a-z])
    """,
    re.IGNORECASE,
)
_TROUBLE = verbose(
    r"""
    \b (?: (?:was|were|been|has) \ (?:declined|denied|rejected|refused|failed)       # the card was declined
         | (?:could\ ?|can) (?:not|n?'t) \ be                                        # couldn't be found
         | not \ (?:found|allowed|permitted|eligible|authori[sz]ed|available) | does\ not\ exist
         | insufficient | unavailable | timed\ out | went\ wrong | (?:limit|quota)\ exceeded
         | connection\ (?:refused|reset) | bad\ (?:gateway|request) | error (?: : | \ \d )
         | status \W{1,4} (?:fail|error) | (?:success|ok) \W{1,4} false )            # {'success': False}
    | ^invalid \  (?! \w+\ \w+ed\b )                                # "Invalid id", not "Invalid rows removed"
    | ^❌
    """,
    re.IGNORECASE,
)
_GOOD_NEWS = re.compile(
    r"(?:done|ok|success|(?:\w+ )?(?:added|created|marked|saved|sent|set|updated))\b", re.IGNORECASE
)
_ERROR_LINE = verbose(
    rf"""
    ^ (?: (?i:error|fatal) (?:\[\w+\])? : | Error\ from\  | {_EXCEPTION}   # error[E0308]:
        | npm\ (?:ERR!|error) | make\S{{0,4}}:\ \*\*\* | curl:\ \(\d+\)    # make[1]: ***
        | \w{{1,20}}:\ cannot\  | Killed$ | Segmentation\ fault | Command\ timed\ out )
    | :\ (?: Permission\ denied | command\ not\ found | No\ such\ file\ or\ directory ) $
    """
)
_FAILED_STATE = verbose(
    any_of(
        "error, fail(?:ed|ure)?, bounced, declined, denied, rejected, timed?[ _]?out, not[ _]found,"
        "unauthori[sz]ed, forbidden"
    )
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


def was_interrupted(status: int) -> bool:
    """Ctrl-C is how a server or a watcher is meant to end."""
    return status == 128 + 2


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text[:_NOTICE_CHARS]))


def opens_with_error(text: str) -> bool:
    return bool(_ERROR_OPENING.match(text[:_NOTICE_CHARS].strip()))


def ends_in_error(printed: str) -> bool:
    """Reads the output of a command whose exit status was not kept."""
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
