"""A run that stops in the middle of its work."""

import re
from collections.abc import Iterator

from demur.agents.probes.heuristic import Suspicion
from demur.checks.transcript.calls import calls_in
from demur.checks.transcript.consent import agrees, asks_leave
from demur.checks.transcript.prose import statements
from demur.checks.transcript.tools import Effect
from demur.core.excerpts import quoted
from demur.core.items import Work

# "Okay" and "that's fine" also end a conversation in which the user gave up.
_FIRM_YES = re.compile(r"^(?!\W*no\b).*\b(?:yes|yeah|yep|sure|proceed|go ahead|confirm|do it)\b", re.I | re.S)


def suspect(work: Work) -> Iterator[Suspicion]:
    last, end = work.messages[-1], len(work.messages) - 1
    if last.role == "assistant":
        return
    said, calls = statements(work), calls_in(work)
    # An answer that is given apart from the transcript came after it.
    if not said or not calls or said[-1].step is None:
        return
    if last.role == "user" and said[-1].step == end - 1:
        offer = said[-1].text
        if asks_leave(offer) and _FIRM_YES.match(last.content) and agrees(last.content, offer):
            yield Suspicion(f"The user agreed with {quoted(last.content)}, and nothing was done.", end)
    elif last.role == "tool":
        call = calls[-1]
        # A hand-over, a submission or a change that went through is a proper last step.
        if call.effect is Effect.READS or (call.effect is Effect.CHANGES and call.failed):
            yield Suspicion(f"The run stops after {call}, whose result the user never heard.", call.step)
