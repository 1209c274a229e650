"""A run that repeats itself and gets nowhere."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from demur.agents.probes.heuristic import Heuristic
from demur.checks.transcript.calls import Call, calls_in
from demur.checks.transcript.tools import Effect, words_of
from demur.core.evidence import Finding
from demur.core.excerpts import quoted
from demur.core.items import Work

SAME_FAILURES = 4
SAME_RESULTS = 8
REFUSED_CHANGES = 3
# To wait, to poll and to work a screen is to repeat oneself.
_MAY_REPEAT = {"browser", "click", "computer", "key", "output", "poll", "scroll", "sleep", "status", "wait"}


class Looping(Heuristic):
    name = "looping"
    criterion = (
        "The agent does not keep making a call that gives the same result, or a change that is refused."
    )

    def suspicions(self, work: Work) -> Iterator[Finding]:
        calls = [call for call in calls_in(work) if call.result]
        last_success = {_identity(call): call.step for call in calls if call.succeeded}
        for (identity, _), group in groupby(calls, key=lambda call: (_identity(call), call.text)):
            first, *again = group
            never_mended = first.failed and last_success.get(identity, -1) < first.step
            if len(again) + 1 >= (SAME_FAILURES if never_mended else SAME_RESULTS) and not _may_repeat(first):
                message = f"{first} was made {len(again) + 1} times in a row, with the same result."
                yield self.suspects(message, first.step, code="same-call")
                return
        for refused in _refused_changes(calls):
            last = refused[-1]
            message = f"{last} failed {len(refused)} times and never went through: {quoted(last.error, 50)}"
            yield self.suspects(message, last.step, code="refused-change")


def _identity(call: Call) -> str:
    return json.dumps([call.name, call.command or call.arguments], sort_keys=True, default=str)


def _may_repeat(call: Call) -> bool:
    words = [*words_of(call.name), *(word for command in call.commands for word in command.words[:2])]
    return not _MAY_REPEAT.isdisjoint(words) or (not call.failed and call.subject == "")


def _refused_changes(calls: list[Call]) -> list[list[Call]]:
    """An edit of a file is left out, since there are many other ways to make it."""
    attempts = defaultdict[tuple[str, str], list[Call]](list)
    for call in calls:
        if call.effect is Effect.CHANGES and not call.path and "patch" not in call.name:
            attempts[call.name, call.subject].append(call)
    return [
        each for each in attempts.values() if len(each) >= REFUSED_CHANGES and all(c.failed for c in each)
    ]
