"""LangChain's messages: dumped, passed through `messages_to_dict`, or serialised with `lc`."""

from demur.agents.records.messages import first_of, inside, role_of
from demur.core.items import Json

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}


def translated(given: Json) -> list[Json] | None:
    kind, body = given.get("type"), given
    if "lc" in given and isinstance(given.get("id"), list) and given["id"]:
        kind, body = given["id"][-1], first_of(given, "kwargs", "lc_kwargs")
    elif isinstance(given.get("data"), dict):
        body = given["data"]
    if not isinstance(body, dict) or "content" not in body:
        return None
    if role_of(given) and (given.get("tool_calls") or not inside(given, "additional_kwargs", "tool_calls")):
        return None
    name = str(kind).lower().removesuffix("chunk").removesuffix("message")
    if name == "remove":
        return []
    if not (role := _ROLES.get(name) or role_of(body)):
        return None
    calls = body.get("tool_calls") or inside(body, "additional_kwargs", "tool_calls") or []
    content = body["content"]
    if isinstance(content, list) and role != "tool":
        content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    if calls and isinstance(content, list):
        # The provider's own blocks repeat the calls that LangChain has parsed.
        ids = [inside(call, "id") for call in calls]
        content = [
            part for part in content if (inside(part, "call_id") or inside(part, "id") or "") not in ids
        ]
    found = {
        "role": role,
        "content": content,
        "tool_calls": calls,
        "function_call": None if calls else inside(body, "additional_kwargs", "function_call"),
        "is_error": body.get("status") == "error",
    }
    # A call whose arguments could not be parsed was never run.
    return [body | found | {"invalid_tool_calls": None, "tool_call_chunks": None}]
