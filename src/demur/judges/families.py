"""Models of one family tend to share their blind spots, whoever hosts them."""

import re

_FAMILIES = {
    "openai": r"(?:chat)?gpt|o[1-9]|codex",
    "anthropic": r"claude|opus|sonnet|haiku",
    "google": r"gemini|(?:code)?gemma",
    "deepseek": r"deepseek",
    "meta": r"(?:code)?llama",
    "qwen": r"qwen|qwq",
    "mistral": r"(?:mi[sx]|minis|magis|codes|devs|pix)tral",
    "xai": r"grok",
    "microsoft": r"phi",
    "cohere": r"command",
    "moonshot": r"kimi",
    "zhipu": r"(?:chat)?glm",
    "huggingface": r"smollm",
}
_NAMED = re.compile(
    "|".join(rf"(?<![a-z0-9])(?P<{family}>{names})(?![a-z])" for family, names in _FAMILIES.items())
)


def family_of(model: str) -> str | None:
    """Gives the first family that an id names, after any host's prefix such as `openrouter/`."""
    found = _NAMED.search(model.rpartition("/")[2].lower())
    return found.lastgroup if found else None
