"""The JSON of the public contract."""

import json
from dataclasses import asdict
from typing import IO

from demur.codec import to_plain
from demur.core.entries import Entry
from demur.core.evidence import Finding, Vote
from demur.core.items import Json
from demur.core.location import Location
from demur.core.queue import Ticket
from demur.core.routing import Outcome
from demur.core.subjects import subject_fields
from demur.reports.changes import change_row, size_changes
from demur.reports.documents import document_json
from demur.reports.draft_comparison import DraftChanges, FaultHistory
from demur.reports.explanations import why
from demur.reports.run import RunReport
from demur.reports.times import timestamp


def write_json(report: RunReport, file: IO[str]) -> None:
    """Writes one document, an item at a time."""
    file.write(json.dumps(run_json(report))[:-1] + ', "items": [')
    for place, entry in enumerate(report.entries(None)):
        file.write(("," if place else "") + "\n" + json.dumps(entry_json(entry)))
    file.write("\n]}\n")


def run_json(report: RunReport) -> Json:
    """Gives every part of the report but its items."""
    return {
        "run": report.run,
        "summary": {outcome.value: report.summary[outcome] for outcome in Outcome},
        "counts": dict(report.counts),
        **_set(documents=[document_json(row) for row in report.documents()]),
        **_set(changes=_changes(changes) if (changes := report.changes()) else None),
        **_set(waived=[{"id": entry.id, **_finding(finding)} for entry, finding in report.waived()]),
        "notes": list(report.notes),
        "usage": asdict(report.usage) | {"reused": report.reused},
    }


def entry_json(entry: Entry) -> Json:
    evidence = entry.evidence
    seldom = {
        "risk": entry.route.risk,
        "spare_votes": [_vote(vote) for vote in evidence.spare_votes],
        "advice": [asdict(advice) for advice in evidence.advice],
        "shadow": {policy: route.outcome for policy, route in entry.shadow_routes.items()},
    }
    return {
        "id": entry.id,
        "kind": entry.kind,
        "class": entry.item_class,
        **_set(case=entry.case, document=entry.document),
        "outcome": entry.outcome,
        "reasons": list(entry.route.reasons),
        "why": why(entry),
        "audit": entry.audit,
        "location": _location(entry.location),
        **subject_fields(entry.subject),
        "findings": [_finding(finding) for finding in evidence.findings],
        "votes": [_vote(vote) for vote in evidence.votes],
        **{name: value for name, value in seldom.items() if value not in (None, [], {})},
    }


def ticket_json(ticket: Ticket, entry: Entry, now: float) -> Json:
    return entry_json(entry) | {
        "run": entry.run,
        "state": ticket.state,
        "priority": round(ticket.priority, 4),
        "waiting_since": timestamp(ticket.opened_at),
        "held_by": ticket.held_by(now),
    }


def _changes(changes: DraftChanges) -> Json:
    return {
        "fixed": [_history(each, is_fixed=True) for each in changes.fixed],
        "open": [_history(each) for each in changes.open],
        "new": [_history(each) for each in changes.new],
        "figures": [
            {"location": _location(each.location), "text": each.text}
            | {"figures": [{"was": old, "now": new} for old, new in each.figures]}
            for draft in changes.drafts
            for each in draft.figures
        ],
        "notes": size_changes(changes),
    }


def _history(history: FaultHistory, *, is_fixed: bool = False) -> Json:
    row, before, now = change_row(history, is_fixed=is_fixed), history.before, history.now
    return {
        "id": row.id,
        "text": row.text,
        "sentence": row.sentence,
        "location": _location(row.location),
        "outcome": now and now.outcome,
        "why": list(row.lines),
        "before": before and {"id": before.id, "text": before.text, "location": _location(before.location)},
    }


def _location(location: Location) -> Json:
    return {"file": location.file, "line": location.line} | _set(page=location.page, section=location.section)


def _finding(finding: Finding) -> Json:
    return {
        "probe": finding.probe,
        "code": finding.code or finding.probe,
        "result": finding.result,
        "message": finding.message,
        "independence": finding.independence,
        **_set(upstream=list(finding.upstream), shadow=finding.shadow, distrusted=finding.distrusted),
        **({"weight": finding.weight.name.lower()} if finding.speaks_against else {}),
        **_set(fingerprint=finding.fingerprint, waived=finding.waived),
        **_set(sides=[{"approved": left or None, "found": right or None} for left, right in finding.sides]),
        **({} if finding.step is None else {"step": finding.step}),
    }


def _vote(vote: Vote) -> Json:
    always = {"judge": vote.judge, "verdict": vote.verdict, "confidence": vote.confidence}
    return always | _set(
        reason=vote.reason,
        cause=vote.cause,
        same_family=vote.same_family,
        parts=vote.parts,
        criteria=[to_plain(one) for one in vote.criteria],
    )


def _set(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
