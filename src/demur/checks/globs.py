"""Names in a config, which may hold shell wildcards."""

import re
from collections.abc import Iterable
from fnmatch import translate


class Globs:
    """A set of names that match as they stand, or by their wildcards."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._names = frozenset(globs)
        self._pattern = re.compile("|".join(map(translate, self._names)) or "(?!)")

    def __contains__(self, name: str) -> bool:
        return name in self._names or self._pattern.match(name) is not None


class CaselessGlobs(Globs):
    """The names match in any letter case, as classes do."""

    def __init__(self, globs: Iterable[str]) -> None:
        super().__init__(map(str.casefold, globs))

    def __contains__(self, name: str) -> bool:
        return super().__contains__(name.casefold())


class ToolGlobs(CaselessGlobs):
    """An MCP tool matches with or without its server's prefix, as in `mcp__shop__delete_order`.

    So does a tool with the namespace that OpenAI's or Google's models may put before it.
    """

    def __contains__(self, name: str) -> bool:
        bare = name.split("__", 2)[-1] if name.startswith("mcp__") else name
        bare = bare.removeprefix("functions.").removeprefix("default_api.")
        return super().__contains__(name) or super().__contains__(bare)
