"""What a panel judge is asked, and how its answer is read."""

import json
from dataclasses import dataclass

from demur.config.judges import Persona
from demur.core.evidence import Verdict, Vote
from demur.core.items import Item, Kind, Message
from demur.judges.calls import Finish, Reply, Request
from demur.judges.fencing import FENCE_RULE
from demur.judges.rubrics import criterion_votes, object_schema, rubric_instructions, rubric_schema

QUESTIONS = {
    Kind.OUTPUT: "You examine work done by an AI. Decide whether it does what the task asks, correctly, and "
    "within any rules that it was given. Go by what the record shows was done, not by what the AI says it "
    "did. An excuse, a plan or a promise is not the work.",
    Kind.CLAIM: "You examine a claim and the source given for it. Decide whether the source supports all of "
    "the claim: its numbers, its direction and its strength. Use nothing but the source.",
}
UNDER_RUBRIC = {
    Kind.OUTPUT: "You examine work done by an AI. Go by what the record shows was done, not by what the AI "
    "says it did. An excuse, a plan or a promise is not the work.",
    Kind.CLAIM: "You examine a claim and the source given for it. Use nothing but the source.",
}
PERSONAS: dict[Persona, str] = {
    "strict": "Be strict: fail it unless every requirement is shown to be met.",
    "balanced": "Be balanced: fail it for a fault that would matter to whoever relies on it.",
    "lenient": "Be lenient: overlook small flaws, and fail it only if it is clearly wrong or not done.",
}
ANSWER = (
    'Answer with one JSON object and nothing else: {"verdict": "pass" or "fail", "confidence": the chance '
    'from 0 to 1 that your verdict is right, "reason": one or two sentences}.'
)
SCHEMA = object_schema(
    verdict={"type": "string", "enum": ["pass", "fail"]},
    confidence={"type": "number"},
    reason={"type": "string"},
)
IN_PARTS = (
    "The record is too long to show whole. This is part {} of {}; the parts overlap, and the others are "
    "examined separately. Fail it for a fault that this part shows. Do not fail it because something is "
    "missing that could be in another part."
)
REASON_CHARS = 1000


def blocks_of(item: Item) -> dict[str, str]:
    """Gives what a judge is shown. The id and the class are left out, since either can hint at the truth."""
    work = item.work
    blocks = {
        "task": work.task,
        "source": work.source,
        **{f"message-{place}-{turn.role}": _spoken(turn) for place, turn in enumerate(work.messages, 1)},
        "cut-off": work.cut_off and f"The run did not finish: {work.cut_off}",
        "diff": work.diff,
        item.kind.value: work.output,
    }
    return {name: text for name, text in blocks.items() if text is not None}


def _spoken(message: Message) -> str:
    calls = [
        f"Calls {call.name} with {json.dumps(call.arguments, ensure_ascii=False)}"
        for call in message.tool_calls
    ]
    return "\n".join(filter(None, ["The call failed." if message.is_error else "", message.content, *calls]))


@dataclass(frozen=True, slots=True)
class Question:
    """What a judge is asked about some material. Any change to its wording voids the votes paid for."""

    kind: Kind
    criteria: tuple[str, ...] = ()
    part: tuple[int, int] | None = None
    """The number of the part, and how many there are."""

    def request(self, persona: Persona, shown: str) -> Request:
        answer, schema = ANSWER, SCHEMA
        if self.criteria:
            answer = rubric_instructions(self.criteria, in_parts=bool(self.part))
            schema = rubric_schema(len(self.criteria), in_parts=bool(self.part))
        role = f"{(UNDER_RUBRIC if self.criteria else QUESTIONS)[self.kind]} {PERSONAS[persona]}"
        part = [IN_PARTS.format(*self.part)] if self.part else []
        return Request("\n\n".join([role, *part, FENCE_RULE, answer]), shown, schema)

    def vote_in(self, reply: Reply, judge: str) -> Vote:
        """Only the `verdict` fields of a finished reply count. Anything else is an abstention."""
        if reply.finish is not Finish.OK:
            return Vote(judge, Verdict.ABSTAIN, reason=reply.problem, cause=reply.finish.value)
        answer = reply.as_object()
        verdict, confidence = str(answer.get("verdict")).strip().lower(), answer.get("confidence")
        criteria = criterion_votes(answer.get("criteria"), self.criteria, in_parts=bool(self.part))
        if verdict not in (Verdict.PASS, Verdict.FAIL) or len(criteria) < len(self.criteria):
            said = reply.text[:REASON_CHARS]
            return Vote(judge, Verdict.ABSTAIN, reason=f"it answered: {said}", cause="malformed")
        if (
            isinstance(confidence, bool)
            or not isinstance(confidence, int | float)
            or not 0 <= confidence <= 1
        ):
            confidence = None
        if verdict == Verdict.PASS and any(one.verdict is Verdict.FAIL for one in criteria):
            verdict = Verdict.FAIL
        reason = str(answer.get("reasoning" if criteria else "reason") or "")[:REASON_CHARS]
        return Vote(
            judge, Verdict(verdict), confidence, reason.encode(errors="replace").decode(), criteria=criteria
        )
