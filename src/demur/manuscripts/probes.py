"""The probes that read a whole manuscript, and the running of them. A new one takes a line in `PROBES`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from demur.core.evidence import Finding
from demur.core.items import Item, Kind, Work
from demur.core.location import Location
from demur.core.subjects import ClaimSubject, NumberSubject, StatisticSubject, Subject, TextSubject
from demur.core.unread import Unread
from demur.manuscripts.excerpts import TableFinder
from demur.manuscripts.numbers import (
    changes,
    groups,
    hidden,
    restatements,
    shares,
    summaries,
    totals,
    tracing,
)
from demur.manuscripts.residue import cross_references, entries, instructions, leftovers, reworded_terms
from demur.manuscripts.scanning import (
    LONG_SENTENCE,
    CheckedText,
    ManuscriptProbe,
    Paper,
    Remark,
    Scanned,
    context_of,
)
from demur.manuscripts.statistics import coefficients, grim, impossible, intervals, p_values, significance

PROBES: tuple[ManuscriptProbe, ...] = (
    entries.CITATION,
    p_values.P_VALUE,
    intervals.INTERVAL,
    coefficients.COEFFICIENT,
    impossible.IMPOSSIBLE,
    significance.SIGNIFICANCE,
    grim.GRIM,
    grim.GRIMMER,
    hidden.HIDDEN_TEXT,
    shares.PERCENTAGE,
    changes.DIRECTION,
    changes.CHANGE,
    groups.GROUP_SIZES,
    summaries.TABLE,
    restatements.RESTATEMENT,
    totals.AVERAGE,
    tracing.RESULTS,
    instructions.REVIEWER_INSTRUCTION,
    leftovers.CHATBOT_TEXT,
    leftovers.CITATION_TOKEN,
    leftovers.PLACEHOLDER,
    reworded_terms.REWORDED_TERM,
    cross_references.CROSS_REFERENCE,
    entries.DUPLICATE_ENTRY,
    entries.UNCITED_ENTRY,
)

_MOST_PLACES_NAMED = 5
_PROBE_BROKE = "probe-broke"


@dataclass(slots=True)
class PaperScan:
    items: list[Item] = field(default_factory=list)
    """They have no ids yet."""
    remarks: list[Remark] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)

    @property
    def statistics_left(self) -> int:
        """How many statistics were seen and could not be checked."""
        tests = (part for part in self.unread if part.code not in (_PROBE_BROKE, LONG_SENTENCE))
        damaged = (part.text.count("\n") + 1 for part in tests)
        return sum(remark.unchecked_statistics for remark in self.remarks) + sum(damaged)


def scan_paper(
    paper: Paper, off: Collection[str] = (), probes: Iterable[ManuscriptProbe] = PROBES
) -> PaperScan:
    scan = PaperScan(unread=list(dict.fromkeys(paper.unread)))
    by_text: dict[object, tuple[Kind, CheckedText]] = {}
    for probe in (probe for probe in probes if probe.name not in off):
        found = list(_scanned(probe, paper))
        scan.remarks += dict.fromkeys(each for each in found if isinstance(each, Remark))
        scan.unread += (each for each in found if isinstance(each, Unread))
        checked = [each for each in found if isinstance(each, CheckedText)]
        for each in _repeats_merged(checked) if probe.merges_repeats else checked:
            # What was found of one text on the same evidence is one item, and takes one decision.
            key = probe.kind, each.location, each.text, each.context, each.repeats
            _, earlier = by_text.setdefault(key, (probe.kind, each))
            findings = tuple(dict.fromkeys((*earlier.findings, *each.findings)))
            by_text[key] = (
                probe.kind,
                replace(earlier, findings=findings, traces=earlier.traces or each.traces),
            )
    tables = TableFinder(paper)
    scan.items = [_item(kind, checked, tables) for kind, checked in by_text.values()]
    return scan


def _scanned(probe: ManuscriptProbe, paper: Paper) -> Iterator[Scanned]:
    try:
        yield from probe.scan(paper)
    except Exception as error:  # A probe that broke has not cleared the rest of the manuscript.
        problem = f"the probe {probe.name} broke before it had read the whole manuscript ({error!r})"[:300]
        remedy = f'please report this; to go on without it, add "{probe.name}" to `off` under [probes]'
        yield Unread(_PROBE_BROKE, problem, remedy, Location(paper.manuscript.file), probe.name)


def _repeats_merged(checked: Iterable[CheckedText]) -> Iterator[CheckedText]:
    """Gives a fault that stands in several places once, at the first."""
    groups: dict[object, list[CheckedText]] = defaultdict(list)
    for place, each in enumerate(checked):
        faults = tuple(
            (found.code, found.result, found.basis) for found in each.findings if found.speaks_against
        )
        groups[faults or place].append(each)
    for first, *others in groups.values():
        if not others:
            yield first
            continue
        repeats = tuple(each.location for each in others)
        # The order is left out of the context, so that a decision holds when the repeats change places.
        context = context_of(*sorted(each.context for each in (first, *others)))
        findings = tuple(_with_repeats(finding, first.location, repeats) for finding in first.findings)
        yield replace(first, findings=findings, context=context, repeats=repeats)


def _with_repeats(finding: Finding, first: Location, repeats: tuple[Location, ...]) -> Finding:
    if not finding.speaks_against:
        return finding
    places = list(dict.fromkeys(map(str, (first, *repeats))))
    named = ", ".join(places[:_MOST_PLACES_NAMED]) + " and elsewhere" * (len(places) > _MOST_PLACES_NAMED)
    return replace(finding, message=f"{finding.message}. It stands {len(repeats) + 1} times: {named}")


def _item(kind: Kind, checked: CheckedText, tables: TableFinder) -> Item:
    """Gives an item in the class of its first probe, since one probe's errors tend to be alike."""
    work = Work("", f"{kind}/{checked.findings[0].probe}", output=checked.text)
    subject = _subject(kind, checked, tables)
    return Item(
        work, checked.location, kind, findings=checked.findings, subject=subject, context=checked.context
    )


def _subject(kind: Kind, checked: CheckedText, tables: TableFinder) -> Subject:
    text, sentence = checked.text, checked.sentence
    places = (checked.location, *checked.repeats) if checked.repeats else ()
    match kind:
        case Kind.STATISTIC:
            return StatisticSubject(
                text,
                sentence or text,
                checked.consistency,
                checked.recomputed_p,
                places,
                tables.behind(checked),
            )
        case Kind.NUMBER:
            return NumberSubject(text, sentence, places, tables.behind(checked), checked.traces)
        case Kind.CLAIM:
            return ClaimSubject(text, sentence=sentence)
    return TextSubject(text, places, sentence)
