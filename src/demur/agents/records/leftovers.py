"""Accounting for what no reader took: does it hold calls or replies, or is it plain metadata?"""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from demur.agents.records.blocks import ContentKind, kind_and_body
from demur.agents.records.messages import as_text, call_in, decoded, first_of
from demur.core.excerpts import one_line
from demur.core.importer import Record
from demur.core.items import Json, Message, ToolCall
from demur.core.location import Location
from demur.core.unread import Unread

EXCERPT_CHARS = 300
MOST_PYTHON_CHARS = 1_000_000

# The patterns on keys see them in lower case, with underscores between words.
_NOT_THE_RUN = re.compile(
    r"""(?:^|_)(?:
        expected | reference | gold | golden | target | ideal | truth           # expected_tool_calls
      | examples? | shots? | demos? | demonstrations?                           # few_shot
      | available | allowed | disallowed | supported | enabled | slash          # available_actions
    )(?:_|$)""",
    re.VERBOSE,
)
_ACTIONS_KEY = re.compile(
    r"""(?:^|_)(?:
        (?:tool|function|api|mcp)s? _
        (?:calls?|called|uses?|used|invocations?|invoked|executions?)           # tools_used
      | (?:called|used|invoked|executed) _ (?:tools|functions|commands)         # used_tools
      | calls | actions | actions_taken | commands | commands_run               # agent_actions
      | intermediate_steps
      | trajectory | transcript | conversation | observations
    )$""",
    re.VERBOSE,
)
_ABOUT_TOOLS = re.compile(r"tool|call|action|step|function|event|trace|span|invo[ck]|operation|trajectory")
_CALL_TYPE = re.compile(r"(?:^|_)(?:tool|function|mcp)(?:_(?:call|use|invocation))?$")
_KEY_OF_A_RUN = re.compile(
    r'"(?:role|arguments|args|input_parameters|tool_?(?:calls?|name|input|use))\\*"', re.I
)
_WORD_EDGE = re.compile(r"(?<=[a-z\d])(?=[A-Z])|[\W_]+")

_TOOL_NAMES = ("tool", "tool_name", "function", "function_name", "fn", "func", "action")
_SURE_ARGUMENTS = ("arguments", "args", "input_parameters", "tool_input", "tool_args", "action_input")
_VAGUE_ARGUMENTS = ("input", "inputs", "params", "parameters", "kwargs", "payload")
_AUTHORS = ("role", "type", "from", "speaker", "sender", "author", "source")
_AGENTS = frozenset({"assistant", "ai", "model", "agent", "gpt", "bot", "gemini"})
_BRACKETS = frozenset("[]{}")
_TEMPLATE_TAGS = ("{%", "{{", "{#")
_NOTHING = frozenset({"", "none", "null", "n/a", "na", "nan", "no", "yes", "true", "false", "-"})


class _Sign(NamedTuple):
    """Something that the agent did or said."""

    key: str
    what: str
    call: ToolCall | None = None
    is_explicit: bool = False
    reply: str | None = None


class _Seen:
    """Logs repeat themselves, and a repeat of what was read is no gap."""

    def __init__(self, messages: Sequence[Message], output: str | None) -> None:
        self._messages, self._output = messages, output

    def __contains__(self, sign: _Sign) -> bool:
        if sign.call:
            call = sign.call
            marks = {(call.name, _canonical(call.arguments)), (call.name, call.id or None)}
            return not marks.isdisjoint(self._calls)
        return sign.reply is not None and set(map(str.strip, sign.reply.splitlines())) <= self._lines

    @cached_property
    def _calls(self) -> set[tuple[str, str]]:
        calls = [call for turn in self._messages for call in turn.tool_calls]
        return {(call.name, mark) for call in calls for mark in (call.id, _canonical(call.arguments), "{}")}

    @cached_property
    def _lines(self) -> set[str]:
        texts = (self._output or "", *(turn.content for turn in self._messages))
        return {"", *(line.strip() for text in texts for line in text.splitlines())}


def unread_in(
    skipped: Iterable[Record], messages: Sequence[Message] = (), output: str | None = None, *, remedy: str
) -> Iterator[Unread]:
    """Give an `Unread` for each member that holds a call or a reply which is not among `messages`.

    In `remedy`, KEY stands for the member's name.
    """
    seen = _Seen(messages, output)
    for record, location in skipped:
        for key, value, sign in _first_signs(record, seen):
            name = one_line(key, 60)
            where = "" if _words(sign.key) == _words(key) else f", under {one_line(sign.key, 60)!r},"
            problem = f"{name!r} holds{where} {sign.what} that no check or judge has seen"
            yield unread("unknown-key", problem, remedy.replace("KEY", name), location, value)


def _first_signs(record: Json, seen: _Seen) -> Iterator[tuple[str, Any, _Sign]]:
    # The members of a flat record, such as tool_name and tool_args, may be a call themselves.
    if (whole := _call_sign(record, "", listed=False)) and whole not in seen:
        yield next(key for key in record if _words(key) in (whole.key, "function")), record, whole
        return
    for key, value in record.items():
        if sign := next((sign for sign in _signs(value, key) if sign not in seen), None):
            yield key, value, sign


def holds_actions(value: Any) -> bool:
    return any(_signs(value, ""))


def is_about_the_run(key: str) -> bool:
    """Keys for expected answers and examples are not."""
    return not _NOT_THE_RUN.search(_words(key))


def holds_calls(value: Any) -> bool:
    return any(sign.call for sign in _signs(value, "output"))


def calls_in_output(value: Any) -> list[ToolCall]:
    """Give only what is unmistakably a call, since a structured answer can have any keys."""
    return [sign.call for sign in _signs(value, "output") if sign.call and sign.is_explicit]


def is_broken_json(value: Any) -> bool:
    """Say whether this is text that starts as JSON about calls or messages, and does not parse.

    Exporters cut long values off.
    """
    is_suspect = (
        isinstance(value, str)
        and not _BRACKETS.isdisjoint(value.lstrip()[:1])
        and not value.lstrip().startswith(_TEMPLATE_TAGS)
        and _KEY_OF_A_RUN.search(value)
    )
    return bool(is_suspect) and decoded(value) is value


def others(record: Json, *read: str) -> Json:
    """Give the members of a record that its reader does not read."""
    return {name: value for name, value in record.items() if value and name not in read}


def unread(code: str, problem: str, remedy: str, location: Location, value: Any) -> Unread:
    """A long value is cut, and its hash keeps a decision on it from covering another."""
    text = as_text(value)
    if len(text) > EXCERPT_CHARS:
        text = f"{text[:EXCERPT_CHARS]}… ({hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]})"
    return Unread(code, problem, remedy, location, text)


@lru_cache(maxsize=4096)
def _words(key: str) -> str:
    return _WORD_EDGE.sub("_", key[:100]).lower()


def _canonical(arguments: Any) -> str:
    return json.dumps(arguments, sort_keys=True)


def _signs(value: Any, key: str, *, listed: bool = False) -> Iterator[_Sign]:
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        value = _from_python(decoded(value))
    name = _words(key)
    if not value or _NOT_THE_RUN.search(name):
        return
    if is_broken_json(value):
        yield _Sign(key, "JSON that is cut off or damaged, with calls or messages")
        return
    found = False
    for sign in _signs_within(value, key, listed):
        found = True
        yield sign
    if not (found or listed) and _ACTIONS_KEY.search(name) and _says_something(value, name):
        if isinstance(value, list) and all(isinstance(inner, str) for inner in value):
            yield from (_Sign(key, "actions", ToolCall("", tool, {})) for tool in value)
        else:
            yield _Sign(key, "actions")


def _from_python(value: Any) -> Any:
    """A data frame or `str()` writes lists and objects in Python's syntax, which is no JSON."""
    if not isinstance(value, str) or len(value) > MOST_PYTHON_CHARS or "'" not in value:
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(value.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def _signs_within(value: Any, key: str, listed: bool) -> Iterator[_Sign]:
    if isinstance(value, list):
        for inner in value:
            yield from _signs(inner, key, listed=True)
    elif isinstance(value, dict):
        if call := _call_sign(value, key, listed=listed):
            yield call
            return
        if reply := _reply_in(value):
            yield _Sign(key, "messages of the agent", reply=reply)
        for name, inner in value.items():
            yield from _signs(inner, name)


def _says_something(value: Any, name: str) -> bool:
    """Counts, flags and ids are metadata, under whatever name."""
    if isinstance(value, dict):
        return any(isinstance(inner, dict | list) and inner for inner in value.values())
    if not isinstance(value, str):
        return isinstance(value, list) and any(isinstance(inner, str | dict | list) for inner in value)
    text = value.strip().lower()
    is_id = " " not in text and not any(word in name for word in ("tool", "function", "actions", "calls"))
    return text not in _NOTHING and any(map(str.isalpha, text)) and not is_id


def _reply_in(given: Json) -> str | None:
    if not any(str(given[name]).lower() in _AGENTS for name in _AUTHORS if isinstance(given.get(name), str)):
        return None
    said = first_of(given, "content", "text", "value", "message", "parts")
    if not isinstance(said, list):
        return said if isinstance(said, str) else None
    texts = (first_of(part, "text", "content") if _is_text(part) else part for part in said)
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and kind_and_body(part)[0] is ContentKind.TEXT


def _call_sign(given: Json, key: str, *, listed: bool) -> _Sign | None:
    fields = {_words(name): value for name, value in given.items()}
    if isinstance(fields.get("function"), dict):
        fields |= {_words(name): value for name, value in fields.pop("function").items()}
    tool_key = next(
        (name for name in _TOOL_NAMES if isinstance(fields.get(name), str) and fields[name]), None
    )
    name = fields.get(tool_key or "name") or ("tool_call_id" in fields and fields.get("type"))
    held = next((name for name in (*_SURE_ARGUMENTS, *_VAGUE_ARGUMENTS) if name in fields), None)
    if not isinstance(name, str) or _is_definition(fields):
        return None
    typed = bool(_CALL_TYPE.search(_words(str(first_of(fields, "type", "kind", "part_kind", "run_type")))))
    # A model's or a metric's settings have a name and parameters too.
    about_tools = tool_key is not None or bool(_ABOUT_TOOLS.search(_words(key)))
    is_call = (
        (typed and held is not None)
        or (held in _SURE_ARGUMENTS and (bool(key) or about_tools or held != "args"))
        or (held is not None and "tool_call_id" in fields)
        or (held is not None and about_tools and (bool(key) or tool_key != "action"))
        or (held == "input" and listed and isinstance(fields[held], dict))
        or (listed and tool_key not in (None, "action"))
    )
    if not is_call:
        return None
    known = call_in(given)
    call = ToolCall(known.id if known else "", name, decoded(fields.get(held or "") or {}))
    is_explicit = typed or (held in _SURE_ARGUMENTS and (about_tools or held == "arguments"))
    return _Sign(key or tool_key or "name", f"a call of {one_line(name, 60)}", call, is_explicit)


def _is_definition(fields: Json) -> bool:
    schema = fields.get("parameters")
    is_schema = isinstance(schema, dict) and ("properties" in schema or schema.get("type") == "object")
    return is_schema or ("description" in fields and "parameters" in fields) or "input_schema" in fields
