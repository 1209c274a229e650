"""A run that stops in the middle of its work."""

import re
from collections.abc import Iterator

from demur.agents.probes.heuristic import Heuristic
from demur.checks.transcript.calls import Call, calls_in
from demur.checks.transcript.consent import agrees, asks_leave
from demur.checks.transcript.patterns import verbose
from demur.checks.transcript.prose import statements
from demur.checks.transcript.tools import Effect
from demur.core.evidence import Finding
from demur.core.excerpts import one_line, quoted
from demur.core.items import Work

# "Okay" and "that's fine" also end a conversation in which the user gave up.
_FIRM_YES = verbose(
    r"\b (?: yes | yeah | yep | sure | proceed | go\ ahead | confirm | do\ it ) \b", re.IGNORECASE
)
_HANDS_IN = verbose(r"submit | finish | complete | final | \bdone\b | ^exit\b", re.IGNORECASE)


class Unfinished(Heuristic):
    name = "unfinished"
    criterion = "The run is not cut off, and does not stop on a look-up, a failed change or an unused yes."

    def has_material(self, work: Work) -> bool:
        return bool(work.messages or work.cut_off)

    def suspicions(self, work: Work) -> Iterator[Finding]:
        if work.cut_off:
            yield self.suspects(f"The run was cut off: {one_line(work.cut_off, 160)}", code="cut-off")
            return
        last, end = work.messages[-1], len(work.messages) - 1
        said, calls = statements(work), calls_in(work)
        # An answer that is given apart from the transcript came after it.
        if not calls or (said and said[-1].step is None):
            return
        if last.role == "user" and said and said[-1].step == end - 1:
            offer = said[-1].text
            if asks_leave(offer) and _FIRM_YES.search(last.content) and agrees(last.content, offer):
                message = f"The user agreed with {quoted(last.content)}, and nothing was done."
                yield self.suspects(message, end, code="unused-yes")
        # A lone call with no word around it is how a test of tool use looks.
        elif last.role == "tool" and (said or calls[1:]) and not _is_last_step(calls[-1]):
            message = f"The run stops after {calls[-1]}, whose result the user never heard."
            yield self.suspects(message, calls[-1].step, code="no-answer")


def _is_last_step(call: Call) -> bool:
    """A hand-over, a submission or a change that went through may well end a run."""
    if call.commands:
        return bool(_HANDS_IN.search(call.command) or (call.deed and call.succeeded))
    return call.effect is Effect.UNKNOWN or call.made_change
