"""Checks a claim against the text of its source. The patterns load only once a claim has one."""

from collections.abc import Iterable

from demur.claims.base import SourceProbe, is_empty
from demur.core.evidence import Finding, Result
from demur.core.probe import Probe


class EmptySourceProbe(SourceProbe):
    name = "empty-source"
    criterion = "A source that is given holds some text."

    def compare(self, claim: str, source: str) -> Iterable[Finding]:
        if is_empty(source):
            yield Finding(
                self.name, Result.SUSPECTS, "the source is empty, so nothing supports this", basis=""
            )


class QuotationProbe(SourceProbe):
    name = "quotation"
    criterion = "Each quotation of four words or more stands in the source, letter for letter."

    def compare(self, claim: str, source: str) -> Iterable[Finding]:
        from demur.claims.quotations import look_up_quotations

        for quotation, found in () if is_empty(source) else look_up_quotations(claim, source):
            if found:
                yield Finding(self.name, Result.UNKNOWN, f'"{quotation}" stands in the source')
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
                self.name, Result.UNKNOWN, f"these numbers occur in the source: {', '.join(numbers)}"
            )


def support_probes() -> list[Probe]:
    """They can suspect a claim, but never pass it: a true quotation may sit in a false sentence."""
    return [EmptySourceProbe(), QuotationProbe(), NumberProbe()]
