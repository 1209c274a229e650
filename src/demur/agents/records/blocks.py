"""The kinds of content block, under the names that providers and agent frameworks give them."""

from enum import Enum, auto
from typing import Any

from demur.core.items import Json


class ContentKind(Enum):
    TEXT = auto()
    CALL = auto()
    RESULT = auto()
    THOUGHT = auto()
    """The producer's rationale, which neither probes nor judges may read."""
    MEDIA = auto()
    MARK = auto()
    """A marker that holds no action, such as a cited address or the edge of a cache."""
    OTHER = auto()


_NAMES = {
    ContentKind.TEXT: "text input_text output_text refusal",
    ContentKind.CALL: "tool_use server_tool_use mcp_tool_use tool_call server_tool_call "
    "function_call functionCall toolUse toolCall",
    ContentKind.RESULT: "tool_result tool_call_response server_tool_call_response "
    "function_response functionResponse toolResult",
    ContentKind.THOUGHT: "thinking redacted_thinking reasoning "
    "reasoningContent reasoning_content reasoning_text",
    ContentKind.MEDIA: "image image_url input_image audio input_audio video document file input_file "
    "blob uri inline_data inlineData encrypted_content",
    ContentKind.MARK: "cachePoint guardContent citationsContent search_result container_upload compaction "
    "tool_reference file_data fileData",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PAYLOADS = frozenset({"source", "data", "content", "image_url", "file_id", "file_data"})
_BESIDE_CONTENT = frozenset({"thought", "thought_signature", "thoughtSignature"})


def kind_and_body(block: Json) -> tuple[ContentKind, Json]:
    """A block names its kind in `type`, or else by its only key."""
    if "type" in block:
        name = str(block["type"])
        kind = ContentKind.RESULT if name.endswith("_tool_result") else _KINDS.get(name, ContentKind.OTHER)
        # A tool that lists a folder may also say "type": "file".
        is_data = kind is ContentKind.MEDIA and name not in block and _PAYLOADS.isdisjoint(block)
        return ContentKind.MARK if is_data else kind, block
    names = [name for name, value in block.items() if value is not None and name not in _BESIDE_CONTENT]
    if len(names) != 1 or names[0] not in _KINDS:
        return ContentKind.OTHER, block
    kind, inner = ContentKind.THOUGHT if block.get("thought") else _KINDS[names[0]], block[names[0]]
    return kind, inner if isinstance(inner, dict) else block


def is_blocks(content: Any) -> bool:
    """A list of objects may as well be a tool's data, which is kept as JSON."""
    return (
        isinstance(content, list)
        and all(isinstance(block, dict) for block in content)
        and (
            not content
            or any(kind_and_body(block)[0] not in (ContentKind.OTHER, ContentKind.MARK) for block in content)
        )
    )
