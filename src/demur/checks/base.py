import re
from collections.abc import Iterable
from fnmatch import translate

from demur.config.checks import Declared
from demur.core.evidence import Finding, Result
from demur.core.probe import Probe

Observation = tuple[Result, str]


class Globs:
    """Matches a name as it stands, or by shell wildcards."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._names = frozenset(globs)
        self._pattern = re.compile("|".join(map(translate, self._names)) or "(?!)")

    def __contains__(self, name: str) -> bool:
        return name in self._names or self._pattern.match(name) is not None


class DeclaredProbe(Probe):
    def __init__(self, name: str, table: Declared) -> None:
        self.name = name
        self.upstream = table.upstream
        self._classes = Globs(map(str.casefold, table.classes))

    def covers(self, item_class: str) -> bool:
        return item_class.casefold() in self._classes

    def _finding(self, result: Result, message: str, step: int | None = None) -> Finding:
        return Finding(self.name, result, message, self.upstream, step)
