"""Checks a claim against the text of its source. The patterns load only once a claim has one."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress

import orjson

from demur.core.evidence import Finding, ProbeResult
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
                self.name, ProbeResult.UNKNOWN, f"not in the abstract, and the rest was not read: {what}"
            )
        return Finding(self.name, ProbeResult.SUSPECTS, f"not found in the source: {what}", basis=what)

    @abstractmethod
    def compare(self, claim: str, source: str) -> Iterable[Finding]: ...


class EmptySourceProbe(SourceProbe):
    name = "empty-source"
    criterion = "A source that is given holds some text."

    def compare(self, claim: str, source: str) -> Iterable[Finding]:
        if is_empty(source):
            yield Finding(
                self.name, ProbeResult.SUSPECTS, "the source is empty, so nothing supports this", basis=""
            )


class QuotationProbe(SourceProbe):
    name = "quotation"
    criterion = "Each quotation of four words or more stands in the source, letter for letter."

    def compare(self, claim: str, source: str) -> Iterable[Finding]:
        from demur.claims.quotations import look_up_quotations

        for quotation, found in () if is_empty(source) else look_up_quotations(claim, source):
            if found:
                yield Finding(self.name, ProbeResult.UNKNOWN, f'"{quotation}" stands in the source')
            else:
                yield self.lacks(f'"{quotation}"', source)


class NumberProbe(SourceProbe):
    name = "source-number"
    criterion = "Each exact number in the claim occurs in the source, or is a rounding of one that does."

    def compare(self, claim: str, source: str) -> Iterable[Finding]:
        from demur.claims.numbers import look_up_numbers

        numbers = {} if is_empty(source) else look_up_numbers(claim, source)
        if missing := [number for number, found in numbers.items() if not found]:
            yield self.lacks(", ".join(missing), source)
        elif numbers:
            yield Finding(
                self.name, ProbeResult.UNKNOWN, f"these numbers occur in the source: {', '.join(numbers)}"
            )


def support_probes() -> list[Probe]:
    """They can suspect a claim, but never pass it: a true quotation may sit in a false sentence."""
    return [EmptySourceProbe(), QuotationProbe(), NumberProbe()]
