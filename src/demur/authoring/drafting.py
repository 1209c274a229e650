"""`demur rules draft`: a model writes rules, and they are vetted and tried. Nothing is installed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demur.authoring.labelled import LabelledRun, decided_runs
from demur.authoring.prompts import MOST_DRAFTS, policy_request, run_request
from demur.authoring.tools import ToolDefinition, read_tools, tools_used
from demur.authoring.trials import RuleTrial, try_rules
from demur.authoring.vetting import DroppedDraft, RuleDraft, Vetter
from demur.checks.transcript.calls import system_text
from demur.core.errors import DemurError, InputError
from demur.core.evidence import Truth
from demur.core.items import Work
from demur.core.location import Location
from demur.crossmodel.opinion import NoOpinionError, cross_client, read_document, second_opinion
from demur.gate.catalog import load_probes
from demur.judges.calls import Finish, Reply, Request
from demur.masking import Masker
from demur.review.decisions import find_entry
from demur.workspace import Workspace


class _UnusableReplyError(NoOpinionError):
    """The model answered, with something other than a list of rules."""


@dataclass(frozen=True)
class DraftOptions:
    judge: str | None = None
    classes: Sequence[str] = ()
    runs: Iterable[LabelledRun] | None = None
    """The runs to try the drafts on, in place of those that people have decided."""


@dataclass
class Drafts:
    model: str = ""
    kept: list[RuleDraft] = field(default_factory=list)
    dropped: list[DroppedDraft] = field(default_factory=list)
    trial: RuleTrial = field(default_factory=lambda: RuleTrial([]))
    """Its records are in the order of `kept`."""


def draft_from_policy(workspace: Workspace, path: Path, tools_path: Path, options: DraftOptions) -> Drafts:
    policy, tools = Masker(workspace.config).mask(read_document(path)), read_tools(tools_path)
    if not policy.strip():
        raise InputError("the policy is empty", Location(str(path)))
    runs = list(decided_runs(workspace) if options.runs is None else options.runs)
    request = policy_request(policy, tools)
    drafts = _ask(workspace, request, "the policy and the tools' definitions", [policy], tools, options)
    drafts.trial = try_rules([draft.rule for draft in drafts.kept], runs)
    return drafts


def draft_from_run(
    workspace: Workspace, item_id: str, tools_path: Path | None, options: DraftOptions
) -> Drafts:
    """The run that a draft is written from is left out of its trial, where it would prove nothing."""
    ledger = workspace.ledger
    entry = find_entry(ledger, item_id)
    decision = ledger.actions.decisions_on([entry.item_key]).get(entry.item_key)
    if not (decision and decision.truth is Truth.BAD and decision.note.strip()):
        raise InputError(
            f"a rule is drafted from a run that was called bad, with a note that says why: "
            f'demur review decide {item_id} bad --note "…"'
        )
    work = ledger.entries.item(entry).work
    if not (used := tools_used(work)):
        raise InputError(f"{item_id} holds no tool call, so no rule can be about it; write a [[check]]")
    tools = read_tools(tools_path) if tools_path else used
    runs = list(decided_runs(workspace, entry.item_key) if options.runs is None else options.runs)
    request, sources = run_request(work, decision.note, tools), [decision.note, system_text(work)]
    drafts = _ask(workspace, request, "the run and the reviewer's note", sources, tools, options)
    missing = [draft for draft in drafts.kept if not _catches(draft, work)]
    drafts.kept = [draft for draft in drafts.kept if draft not in missing]
    drafts.dropped += [DroppedDraft(draft.rule.name, f"it does not catch {item_id}") for draft in missing]
    others = (run for run in runs if run.work.messages != work.messages)
    drafts.trial = try_rules([draft.rule for draft in drafts.kept], others)
    return drafts


def _catches(draft: RuleDraft, work: Work) -> bool:
    return any(finding.code != "not-applied" for finding in draft.rule.examine(work))


def _ask(
    workspace: Workspace,
    request: Request,
    content: str,
    sources: Sequence[str],
    tools: Sequence[ToolDefinition],
    options: DraftOptions,
) -> Drafts:
    client = cross_client(workspace, options.judge, content)
    drafts = Drafts(client.judge.model if client else "")
    masked = Request(request.system, Masker(workspace.config).mask(request.user), request.schema)
    try:
        proposed = second_opinion(workspace, client, masked, _rules_in)
    except _UnusableReplyError as error:
        drafts.dropped.append(DroppedDraft("the whole reply", str(error)))
        return drafts
    except NoOpinionError as error:
        if workspace.dry_run:
            return drafts
        raise DemurError(f"no rule was drafted: {error}") from error
    taken = [probe.name for probe in load_probes(workspace.config)]
    vetter = Vetter(sources, tools, taken, options.classes)
    for verdict in map(vetter.vet, proposed[:MOST_DRAFTS]):
        if isinstance(verdict, RuleDraft):
            drafts.kept.append(verdict)
        else:
            drafts.dropped.append(verdict)
    if extra := len(proposed[MOST_DRAFTS:]):
        drafts.dropped.append(DroppedDraft(f"{extra:,} more", f"only {MOST_DRAFTS} were asked for"))
    return drafts


def _rules_in(reply: Reply) -> list[Any]:
    if reply.finish is Finish.TRUNCATED:
        raise _UnusableReplyError("it was cut off; raise the judge's max_output_tokens, or split the policy")
    if reply.finish.unanswered:
        raise _UnusableReplyError(reply.problem)
    if reply.finish is not Finish.OK:
        raise NoOpinionError(reply.problem)
    rules = reply.as_object().get("rules")
    if not isinstance(rules, list):
        raise _UnusableReplyError("it is not the JSON object that was asked for")
    return rules
