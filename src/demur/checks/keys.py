"""Keeps demur's own keys from users' commands, and out of whatever those print."""

import os
import re
from dataclasses import dataclass, field

from demur.config import Config

_KEY_VARIABLE = re.compile(
    r"(?:ANTHROPIC|ARS|AZURE_OPENAI|CROSSREF|DEMUR|GEMINI|GOOGLE|OPENAI|OPENALEX|S2|SEMANTIC_?SCHOLAR)"
    r"_(?:\w*_)?(?:KEY|SECRET|TOKEN)"
)
# Local servers take placeholders such as "none" for a key; hiding those would garble the text.
_SHORTEST_KEY = 8


@dataclass(frozen=True, slots=True)
class Keys:
    by_variable: dict[str, str] = field(repr=False)

    @classmethod
    def in_environment(cls, config: Config) -> "Keys":
        named = {judge.api_key_env for judge in config.judges}
        return cls(
            {name: key for name, key in os.environ.items() if name in named or _KEY_VARIABLE.fullmatch(name)}
        )

    def environment_without(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name not in self.by_variable}

    def hide(self, text: str) -> str:
        for name, key in self.by_variable.items():
            if len(key) >= _SHORTEST_KEY:
                text = text.replace(key.strip(), f"[{name}]")
        return text
