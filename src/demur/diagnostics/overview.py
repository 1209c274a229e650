"""The overview's model: what `status`, `judges` and `reversals` show, and the counts over time."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from demur.core.queue import Act, Action, standing
from demur.core.routing import Outcome
from demur.diagnostics.judges.report import JudgesReport
from demur.diagnostics.judges.running import judges_in_ledger
from demur.diagnostics.status import GateStatus, status
from demur.ledger import Ledger
from demur.ledger.overview import Counts
from demur.review.reversals import ClassProgress, progress_by_class
from demur.workspace import Workspace

UNITS = {"hour": 3600, "day": 86400, "week": 7 * 86400}
FEWEST_PERIODS = 12
MOST_PERIODS = 52


@dataclass(frozen=True, slots=True)
class Periods:
    unit: str
    starts: range

    @classmethod
    def covering(cls, first: float, now: float) -> "Periods":
        """The periods of the finest unit that reaches back to `first`, and at most a year of them."""
        unit = next((unit for unit in UNITS if now - first < (MOST_PERIODS - 1) * UNITS[unit]), "week")
        seconds = UNITS[unit]
        last = int(now // seconds)
        count = min(max(last - int(first // seconds) + 1, FEWEST_PERIODS), MOST_PERIODS)
        return cls(unit, range((last + 1 - count) * seconds, (last + 1) * seconds, seconds))

    def number_of(self, at: float) -> int:
        return int((at - self.starts.start) // self.starts.step)


@dataclass(frozen=True, slots=True)
class Overview:
    status: GateStatus
    judges: JudgesReport | None
    periods: Periods
    outcomes: Mapping[Outcome, Sequence[int]]
    queued: Sequence[int]
    closed: Sequence[int]
    """`outcomes`, `queued` and `closed` have a count for each period."""
    waiting: Counter[str]
    """The waiting items of each class."""
    reviewers: Mapping[str, Counter[str]]
    """For each reviewer, the items whose last word is theirs, by act, and those that they hold."""
    reversals: Sequence[ClassProgress]


def overview(workspace: Workspace, now: float) -> Overview | None:
    """Gives None until something has been checked."""
    ledger, counts = workspace.ledger, Counts(workspace.ledger.database)
    if (first := counts.first_at()) is None:
        return None
    periods = Periods.covering(first, now)
    start, seconds, numbers = periods.starts.start, periods.starts.step, range(len(periods.starts))
    outcomes, queued = counts.outcomes(start, seconds), counts.queued(start, seconds)
    last_words = _last_words(ledger)
    closed = Counter(periods.number_of(word.at) for word in last_words if word.act is not Act.SKIP)
    return Overview(
        status(workspace),
        judges_in_ledger(workspace),
        periods,
        {outcome: [outcomes[number, outcome] for number in numbers] for outcome in Outcome},
        [queued[number] for number in numbers],
        [closed[number] for number in numbers],
        counts.waiting_by_class(),
        _by_reviewer(last_words, counts.held_by_reviewer(now)),
        progress_by_class(workspace),
    )


def _last_words(ledger: Ledger) -> list[Action]:
    by_item = defaultdict(list)
    for item_key, action in ledger.actions.after():
        by_item[item_key].append(action)
    return [kept[-1] for actions in by_item.values() if (kept := standing(actions))]


def _by_reviewer(last_words: Sequence[Action], held: Counter[str]) -> dict[str, Counter[str]]:
    reviewers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word in last_words:
        reviewers[word.author][word.act] += 1
    for holder, count in held.items():
        reviewers[holder]["held"] = count
    return dict(sorted(reviewers.items()))
