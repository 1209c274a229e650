"""Audits are spread through the queue, so that a backlog neither starves the bound nor gives them away."""

import json
from itertools import pairwise

from support.gate import configure, item
from support.outside import EXAMPLES

from demur.config import Config
from demur.core.queue import Act
from demur.ledger.tickets import Selection
from demur.review.decisions import queue, ticket_of
from demur.review.session import ReviewSession
from demur.workspace import Workspace


def backlog(check, splits, passes):
    configure(policy="D", audit=1)
    check(
        *(item(f"split{number}", ("ppf", "pff")[number % 2]) for number in range(splits)),
        *(item(f"audit{number}", "ppp") for number in range(passes)),
    )


def listed(workspace, *page):
    return [entry.id for _, entry in queue(workspace.ledger, Selection(), *page)]


def test_audits_come_early_in_a_backlog_and_the_rest_keep_their_order(either_ledger, check):
    backlog(check, 200, 20)
    with Workspace(Config()) as workspace:
        order = listed(workspace)
        assert [name for offset in range(0, 220, 50) for name in listed(workspace, 50, offset)] == order
    places = [place for place, name in enumerate(order) if name.startswith("audit")]
    assert 30 < places[-1] < 110
    assert len({later - earlier for earlier, later in pairwise(places)}) > 2
    assert [int(name[5:]) for name in order if name.startswith("split")] == [
        *range(1, 200, 2),
        *range(0, 200, 2),
    ]


def test_many_audits_do_not_pile_up_at_the_end(check):
    backlog(check, 30, 120)
    with Workspace(Config()) as workspace:
        assert any(name.startswith("split") for name in listed(workspace)[-25:])


def test_a_reviewer_meets_the_items_in_the_order_of_the_list(check):
    backlog(check, 14, 8)
    with Workspace(Config()) as workspace:
        order, met, session = listed(workspace), [], ReviewSession(workspace.ledger, "reviewer")
        while entry := session.take_next(Selection()):
            met.append(entry.id)
            session.act(entry, Act.GOOD, ticket_of(workspace.ledger, entry).version)
    assert met == order


def test_25_decisions_lower_the_examples_bound(demur):
    path = EXAMPLES / "votes.jsonl"
    truths = {record["id"]: record["truth"] for record in map(json.loads, path.read_text().splitlines())}
    configure(audit=0.1, seed=0)
    demur("check", path)
    assert demur("status", "--format", "json").json["escape_bound"] == 1
    with Workspace(Config()) as workspace:
        session = ReviewSession(workspace.ledger, "reviewer")
        for _ in range(25):
            entry = session.take_next(Selection())
            session.act(entry, Act(truths[entry.id]), ticket_of(workspace.ledger, entry).version)
    assert demur("status", "--format", "json").json["escape_bound"] < 1
    assert demur("judges", "--format", "json").json["worth"] is None
