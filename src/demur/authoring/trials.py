"""Tries rules on runs whose truth is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from demur.authoring.labelled import LabelledRun
from demur.checks.idle import IdleProbes
from demur.checks.rules.history import RunHistory, breaches_in
from demur.checks.rules.probe import Rule
from demur.core.evidence import Truth
from demur.core.items import Work
from demur.core.rates import Rate, wilson

MOST_EXAMPLES = 3


class FlaggedRun(NamedTuple):
    id: str
    truth: Truth
    message: str


@dataclass
class RuleRecord:
    """How one rule did, or all of them together."""

    name: str
    criterion: str = ""
    applied: int = 0
    """The runs that held a call which the rule is about."""
    flagged: Counter[Truth] = field(default_factory=Counter)
    rejected: Counter[Truth] = field(default_factory=Counter)
    undecided: int = 0
    """The flagged runs on which an expression had no value, and no breach was found."""
    examples: list[FlaggedRun] = field(default_factory=list)

    def flag(self, example: FlaggedRun, rejects: bool) -> None:
        self.flagged[example.truth] += 1
        self.rejected[example.truth] += rejects
        if self.flagged[example.truth] <= MOST_EXAMPLES:
            self.examples.append(example)


@dataclass
class RuleTrial:
    rules: list[RuleRecord]
    together: RuleRecord = field(default_factory=lambda: RuleRecord("all together"))
    runs: Counter[Truth] = field(default_factory=Counter)
    unlabelled: int = 0
    without_transcript: int = 0
    partly_read: int = 0
    idle_notes: list[str] = field(default_factory=list)

    def share(self, record: RuleRecord, truth: Truth) -> Rate | None:
        hits, count = record.flagged[truth], self.runs[truth]
        return Rate(hits / count, *wilson(hits / count, count), hits, count) if count else None


def try_rules(rules: Sequence[Rule], runs: Iterable[LabelledRun]) -> RuleTrial:
    """Only runs of a class that some rule covers are counted. A rule in shadow counts like any other."""
    trial, idle = RuleTrial([RuleRecord(rule.name, rule.criterion) for rule in rules]), IdleProbes(rules)
    for work, truth, partly_read in runs:
        if truth is None:
            trial.unlabelled += 1
            continue
        idle.see(work)
        covering = [pair for pair in zip(rules, trial.rules, strict=True) if pair[0].covers(work.item_class)]
        if not work.messages:
            trial.without_transcript += 1
        elif covering:
            trial.runs[truth] += 1
            trial.partly_read += partly_read
            found = [_apply(rule, record, work, truth) for rule, record in covering]
            trial.together.applied += any(applied for applied, _ in found)
            if verdicts := [rejects for _, rejects in found if rejects is not None]:
                trial.together.flagged[truth] += 1
                trial.together.rejected[truth] += any(verdicts)
    trial.idle_notes = idle.notes()
    return trial


def _apply(rule: Rule, record: RuleRecord, work: Work, truth: Truth) -> tuple[bool, bool | None]:
    """Gives whether the rule applied, and, if it flagged the run, whether it rejected it."""
    history = RunHistory(rule.spec, work)
    breaches = [breach for breach, _ in breaches_in(history)]
    applied = bool(history.selected or breaches)
    record.applied += applied
    if not breaches:
        return applied, None
    gravest = max(breaches, key=lambda breach: (breach.rejects, breach.code != "not-applied"))
    record.undecided += gravest.code == "not-applied"
    record.flag(FlaggedRun(work.id, truth, gravest.message), gravest.rejects)
    return applied, gravest.rejects
