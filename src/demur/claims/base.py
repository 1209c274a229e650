import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from demur.core.evidence import Finding, Result
from demur.core.items import Work
from demur.core.probe import Probe

ABSTRACT_ONLY = "[Only the abstract of a cited work was at hand.]"
"""Opens such a passage, for the probes, the judges and the reviewer alike."""

_JSON_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")


def is_empty(source: str) -> bool:
    """A retrieval that found nothing is often saved as `[]`, `[""]` or blank lines."""
    return not any(map(str.isalnum, source))


def prose_of(output: str) -> str:
    """Gives what an output says in words. Code and the bare values of JSON are worked out, not quoted."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(value := orjson.loads(_JSON_FENCE.sub("", output)), dict | list):
            return "\n".join(_strings_in(value))
    return "\n".join(output.split("```")[::2]) if output.count("```") % 2 == 0 else output


def _strings_in(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(one := waiting.pop(), str):
            yield one
        elif isinstance(one, dict | list):
            waiting += reversed(one.values() if isinstance(one, dict) else one)


class SourceProbe(Probe):
    """A probe of any class that has something to say only where a claim comes with its source."""

    def examine(self, work: Work) -> Iterable[Finding]:
        if not work.output or work.source is None:
            return ()
        return self.compare(prose_of(work.output), work.source)

    def lacks(self, what: str, source: str) -> Finding:
        if source.startswith(ABSTRACT_ONLY):
            return Finding(
                self.name, Result.UNKNOWN, f"not in the abstract, and the rest was not read: {what}"
            )
        return Finding(self.name, Result.SUSPECTS, f"not found in the source: {what}", basis=what)

    @abstractmethod
    def compare(self, claim: str, source: str) -> Iterable[Finding]: ...
