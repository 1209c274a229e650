"""A waiver sets one finding in a manuscript aside, for a stated reason."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from demur.core.entries import Entry
from demur.core.evidence import Evidence, Finding
from demur.core.identity import item_key
from demur.core.items import Item
from demur.core.reasons import Reason
from demur.core.routing import Outcome, Route

FINGERPRINT_DIGITS = 16


@dataclass(frozen=True, slots=True)
class Waiver:
    fingerprint: str
    reason: str
    place: str
    """Its file and line."""


def with_fingerprints(evidence: Evidence, item: Item) -> Evidence:
    """Names each finding against an item as a decision knows it: by the work, its kind and its evidence.

    A part that was not read gets no name, since nothing would tell when it has changed.
    """
    if not (complaints := [found for found in evidence.complaints if found.speaks_against]):
        return evidence
    key = item_key(item)

    def named(found: Finding) -> Finding:
        basis = found.message if found.basis is None else found.basis
        facts = json.dumps([key, found.probe, found.code, found.result, basis])
        return replace(found, fingerprint=hashlib.sha256(facts.encode()).hexdigest()[:FINGERPRINT_DIGITS])

    return replace(
        evidence, findings=tuple(named(each) if each in complaints else each for each in evidence.findings)
    )


def with_waivers(evidence: Evidence, reasons: Mapping[str, str]) -> Evidence:
    """`reasons` has each waiver's reason by its fingerprint."""
    findings = (replace(each, waived=reasons.get(each.fingerprint, "")) for each in evidence.findings)
    return replace(evidence, findings=tuple(findings))


def after_waivers(route: Route, evidence: Evidence, item: Item) -> Route:
    """An item passes if only waived findings stood against it. A claim with a source still needs support."""
    needs_support = item.kind.takes_judgement and item.work.source is not None
    if evidence.waived and route.reasons == (Reason.NO_EVIDENCE,) and not needs_support:
        return Route(Outcome.PASS, (Reason.WAIVED,))
    return route


def idle_waiver_notes(places: Mapping[str, str], entries: Iterable[Entry]) -> Iterator[str]:
    """Tells of each waiver that had no effect. `places` has their places by their fingerprints."""
    if not places:
        return
    found = {each.fingerprint: each for entry in entries for each in entry.evidence.findings}
    for fingerprint, place in places.items():
        if (finding := found.get(fingerprint)) is None:
            yield (
                f"{place}: the waiver {fingerprint} matches no finding. The finding has gone, "
                "or its text or its evidence has changed."
            )
        elif not finding.waived:
            yield f"{place}: the waiver {fingerprint} does not count: a person called the item bad."
