"""`demur explain`: everything behind one outcome, from the ledger alone."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from demur.core.entries import Entry
from demur.core.items import Item, Json
from demur.core.queue import Action, State, Ticket
from demur.core.reversals import Classes, Reversal
from demur.ledger import Ledger
from demur.reports.as_json import ticket_json
from demur.reports.explanations import finding_in_words, quotation_in_words, vote_in_words, why
from demur.reports.terminal import OUTCOME_STYLES, Page
from demur.reports.times import moment, timestamp
from demur.review.decisions import ticket_of
from demur.review.work_view import draw_work
from demur.risk.sampling import SamplingPlan, clearance_number


@dataclass(frozen=True, slots=True)
class Explanation:
    entry: Entry
    item: Item
    ticket: Ticket
    settings: Json
    """The run's routing and judges."""
    known_reversals: Sequence[str]
    """The known reversals as they stood when the item was routed."""
    class_reversals: Sequence[Reversal]
    other_runs: Sequence[Entry]
    actions: Sequence[Action]


def explain(ledger: Ledger, entry: Entry) -> Explanation:
    record = ledger.journal.latest("run", entry.run)
    settings = record.body if record else {}
    log, routing = ledger.reversals.log(as_of=entry.reversals_seen), settings.get("routing", {})
    # A run that recorded no limit had none, and so its known reversals never returned to sampling.
    clearance = clearance_number(routing.get("audit", 0), routing.get("outgoing_limit", 0))
    return Explanation(
        entry,
        ledger.entries.item(entry),
        ticket_of(ledger, entry),
        settings,
        known_reversals=sorted(SamplingPlan(routing.get("known_reversals", ()), clearance, log.clean_runs())),
        class_reversals=log.causes(entry.item_class),
        other_runs=[past for past in ledger.entries.history(entry.item_key) if past.number != entry.number],
        actions=ledger.actions.on([entry.item_key])[entry.item_key],
    )


def explanation_json(story: Explanation) -> Json:
    entry = story.entry
    return ticket_json(story.ticket, entry, time.time()) | {
        "at": timestamp(entry.at),
        "policy": entry.policy,
        "risk_in_words": entry.route.why,
        "settings": story.settings,
        "known_reversals": list(story.known_reversals),
        "audit_chance": entry.audit_chance,
        "other_runs": [{"run": past.run, "outcome": past.outcome} for past in story.other_runs],
        "verdicts_over_runs": _spread(story),
        "decisions": [
            {"action": action.act, "author": action.author, "note": action.note, "at": timestamp(action.at)}
            for action in story.actions
        ],
    }


def draw_explanation(page: Page, story: Explanation, *, whole: bool = False) -> None:
    entry = story.entry
    page.heading(f"{entry.id}: {entry.outcome}, because {why(entry)}", OUTCOME_STYLES[entry.outcome])
    page.line(f"{entry.kind} of class {entry.item_class}, at {entry.location}")
    page.line(f"Run {entry.run}, {moment(entry.at)}")
    page.blank()
    steps = {finding.step for finding in entry.evidence.findings if finding.step is not None}
    draw_work(page, story.item, steps, whole=whole)
    for title, lines in (
        ("Probes", _probes(entry)),
        ("Cited and found", _comparison(entry)),
        ("Judges", _judges(story)),
        ("Routing", _routing(story)),
        ("People", _people(story)),
        (
            "Other runs",
            [f"{past.run}: {past.outcome}, because {why(past)}" for past in story.other_runs[-10:]],
        ),
    ):
        if lines:
            page.blank()
            page.heading(title)
            for line in lines:
                page.line(line, 2, hang=2)


def _probes(entry: Entry) -> list[str]:
    return [
        f"{finding.result} ({finding.independence}{', in shadow' if finding.shadow else ''}) "
        f"{finding_in_words(finding)}"
        for finding in entry.evidence.findings
    ] or ["None found anything, which confirms nothing."]


def _comparison(entry: Entry) -> list[str]:
    return [
        f"{'=' if field.agrees else '≠'} {field.field}: {field.cited} | {field.found}"
        + (f" ({field.note})" if field.note else "")
        for field in (entry.reference.comparison if entry.reference else ())
    ]


def _judges(story: Explanation) -> list[str]:
    evidence = story.entry.evidence
    lines = []
    for role, votes in (("", evidence.votes), ("spare: ", evidence.spare_votes)):
        for vote in votes:
            lines.append(role + vote_in_words(vote) + (f": {vote.reason}" if vote.reason else ""))
            lines += [
                f"- {answer.verdict}: {answer.criterion} {quotation_in_words(answer)}".rstrip()
                for answer in vote.criteria
            ]
    lines += [f"{advice.adviser}: {advice.message}" for advice in evidence.advice]
    if story.entry.reference and (cross_model := story.entry.reference.cross_model):
        lines.append(f"The cross-model's result: {cross_model.replace('_', ' ')}")
    lines += [
        f"Over all runs {judge} has wavered: "
        + ", ".join(f"{verdict} {count}×" for verdict, count in spread.items())
        for judge, spread in _spread(story).items()
        if len(spread) > 1
    ]
    return lines or ["None was asked."]


def _routing(story: Explanation) -> list[str]:
    entry = story.entry
    lines = [
        f"Policy {entry.policy}. Known reversals at the time: {', '.join(story.known_reversals) or 'none'}."
    ]
    lines += [
        f"{cause.author} added this class on {moment(cause.at)}" + (f": {cause.note}" if cause.note else "")
        for cause in story.class_reversals[-3:]
    ]
    if story.class_reversals and entry.item_class not in Classes(story.known_reversals):
        lines.append("Clean reviews had since returned the class to sampling.")
    if entry.route.risk is not None:
        lines.append(f"Estimated risk {entry.route.risk:.0%}. {entry.route.why}")
    if entry.audit_chance:
        drawn = "it was drawn" if entry.audit else "it was not drawn"
        lines.append(f"Its chance of an audit was {entry.audit_chance * 100:g}%, and {drawn}.")
    else:
        lines.append("It had no chance of an audit.")
    if entry.reference and (tier := entry.reference.tier):
        lines.append(f"Tier {tier}: {', '.join(entry.reference.tier_reasons or ['sampled'])}")
    return lines + [
        f"In shadow, {policy} gave: {route.outcome}" for policy, route in entry.shadow_routes.items()
    ]


def _people(story: Explanation) -> list[str]:
    lines = [
        f"{moment(action.at)} {action.author}: {action.act} {action.assignee or ''}"
        + (f" ({action.note})" if action.note else "")
        for action in story.actions
    ]
    if story.ticket.state is not State.UNQUEUED:
        lines.append(f"In the queue it is {story.ticket.state}.")
    return lines


def _spread(story: Explanation) -> dict[str, Counter[str]]:
    spread: dict[str, Counter[str]] = {}
    for entry in (*story.other_runs, story.entry):
        for vote in entry.evidence.votes:
            spread.setdefault(vote.judge, Counter())[vote.verdict] += 1
    return spread
