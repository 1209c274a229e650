"""The API's bodies, for its OpenAPI description. `readers` and `reports` do the reading and writing."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from demur.core.evidence import Independence, ProbeResult, Truth, Verdict
from demur.core.items import Kind
from demur.core.queue import Act, State
from demur.core.routing import Outcome


class Body(BaseModel):
    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class VoteBody(Body):
    judge: str
    verdict: Verdict
    confidence: float | None = Field(None, ge=0, le=1)


class NewItem(Body):
    """It needs one of output, claim, messages, diff or votes."""

    id: str | None = None
    item_class: str | None = Field(None, alias="class")
    """Groups the items that tend to fail alike."""
    task: str | None = None
    output: str | None = None
    claim: str | None = None
    """A statement to check against the source."""
    source: str | None = None
    """The text itself, never a file's name or a URL."""
    rationale: str | None = None
    messages: list[dict[str, Any]] | None = None
    """The messages are in OpenAI's chat format."""
    diff: str | None = None
    model: str | None = None
    upstream: list[str] | None = None
    votes: list[VoteBody] | None = None
    """They stand in for a panel only where none is configured. A submit-only token cannot give them."""


class FindingBody(Body):
    probe: str
    result: ProbeResult
    message: str
    independence: Independence
    step: int | None = None
    """The index of the message that it is about."""


class ItemBody(Body):
    id: str
    kind: Kind
    item_class: str = Field(alias="class")
    outcome: Outcome
    reasons: list[str]
    why: str
    audit: bool
    findings: list[FindingBody]
    votes: list[VoteBody]


class RunBody(Body):
    run: str
    summary: dict[Outcome, int]
    notes: list[str]
    """What was not checked, and why. Only the answer to the submission has them."""
    items: list[ItemBody]


class TicketBody(ItemBody):
    run: str
    state: State
    priority: float
    waiting_since: str
    held_by: str | None


class ActionBody(Body):
    action: Act
    author: str
    note: str
    at: str


class ExplanationBody(TicketBody):
    decision: Truth | None
    """The person's decision that stands. It outranks the outcome."""
    decisions: list[ActionBody]


class QueueBody(Body):
    items: list[TicketBody]


class ProblemBody(Body):
    error: str
