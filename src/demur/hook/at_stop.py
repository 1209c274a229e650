"""Checks the turn that an agent has just ended, and sends the agent back, a bounded number of times."""

import asyncio
import os
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from demur.agents.changes.base_config import gate_files, without_checks_in
from demur.agents.changes.findings import GATE_PROBE, TESTS_PROBE
from demur.agents.importers.sessions import SENT_BACK
from demur.checks.rules.probe import Rule
from demur.codec import content_key, from_json, to_json
from demur.config import Config
from demur.config.loading import parse_config
from demur.core.entries import Entry
from demur.core.errors import DemurError
from demur.core.evidence import Finding, ProbeResult, Verdict, Vote
from demur.core.excerpts import one_line
from demur.core.items import Item, Work
from demur.core.queue import State, new_ticket
from demur.core.reasons import Reason
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.gate.check import check_items
from demur.gate.options import CheckOptions
from demur.gate.probing import Prober
from demur.hook import turns
from demur.hook.committed import BindingConfig, binding_config, edited_files, end_turn
from demur.hook.protocols import HookAnswer, HookError, HookEvent, HookOptions
from demur.ledger import Ledger
from demur.outbound.consent import Consent, is_remembered
from demur.project import CONFIG_NAME, Project
from demur.reports.attention import grounds
from demur.workspace import Workspace

JOURNAL_TOPIC = "hook"
EDITS_GATE = "edits-gate"
RISKY_COMMAND = "risky-command"
ON_THE_FILES = (GATE_PROBE, TESTS_PROBE)
MOST_REMEMBERED = 200
MOST_LISTED = 10
LINE_CHARS = 600
"""With `MOST_LISTED`, this keeps an answer under the 10,000 characters that agents pass on."""


@dataclass(frozen=True, slots=True)
class SessionState:
    turn: str = ""
    returns: int = 0
    """How often the agent has been sent back in that turn."""
    settled: tuple[str, ...] = ()
    """Digests of the findings that send the agent back no more.

    A call cannot be unmade, so the agent hears of it once. What a person was told of the files is theirs now.
    """


class TurnProber(Prober):
    """Probes one turn, and drops the findings that earlier turns answer, such as a look-up made there."""

    def __init__(self, config: Config, session: Work) -> None:
        super().__init__(config)
        self._session = session

    async def findings(self, item: Item, *, dry_run: bool = False) -> tuple[Finding, ...]:
        found = await super().findings(item, dry_run=dry_run)
        if len(item.work.messages) == len(self._session.messages):
            return found
        whole = replace(item.work, messages=self._session.messages)
        against = {finding.probe for finding in found if _is_against(finding)}
        asked_again = {
            probe.name: probe for probe in self.covering(item) if probe.name in against and not probe.waits
        }
        standing = {
            (each.probe, each.code) for probe in asked_again.values() for each in probe.examine(whole)
        }
        return tuple(
            each
            for each in found
            if each.probe not in asked_again or not _is_against(each) or (each.probe, each.code) in standing
        )


def check_turn(event: HookEvent, options: HookOptions) -> HookAnswer:
    binding, answer = binding_config(event, options.config), HookAnswer()
    try:
        answer = _check(event, options, binding)
    finally:
        if not answer.objection:
            end_turn(binding, event.session)
    return answer


def _check(event: HookEvent, options: HookOptions, binding: BindingConfig) -> HookAnswer:
    folder = binding.path.parent if binding.path else event.project_folder or binding.root or event.folder
    config = parse_config(binding.text, binding.path or folder / CONFIG_NAME, named=True)
    session, gaps = _session(event, options.item_class or config.hook.item_class or event.agent.item_class)
    turn = turns.latest_turn(session)
    if not (turn.work.output or any(message.role == "assistant" for message in turn.work.messages)):
        return HookAnswer(notice=" ".join(gaps or ["demur found nothing of this turn to check."]))
    turn, config = _with_change(turn, config, binding, gaps)
    turn, config = _with_edits_to_the_gate(turn, config, binding)

    told: list[str] = []
    project, consent = Project(folder, binding.path), Consent(options.consent, is_remembered, told.append)
    ledger = options.ledger or os.environ.get("DEMUR_LEDGER") or project.ledger
    prober = TurnProber(config, session.work)
    with Workspace(config, ledger, consent, tell=told.append, project=project) as workspace:
        report = asyncio.run(check_items([turn], workspace, CheckOptions(prober=prober)))
        (entry,) = report.entries(None)
        if entry.outcome is Outcome.UNCHECKED and entry.route.reasons != (Reason.NO_EVIDENCE,):
            causes = [*grounds(entry), *(each for each in told if each.startswith("Not ")), *_outages(entry)]
            gaps.append(f"demur could not check all of this turn:\n{_listed(causes)}")
        rules = {probe.name for probe in prober.probes if isinstance(probe, Rule)}
        against = [
            finding
            for finding in entry.evidence.findings
            if _is_against(finding) and not _is_for_the_user(finding, turn.work, rules, binding)
        ]
        answer = _verdict(entry, turn.work, against, event, workspace)
    return answer._replace(notice="\n".join(filter(None, (answer.notice, *gaps))))


def _session(event: HookEvent, item_class: str) -> tuple[Item, list[str]]:
    """Without the log, the last message and the change can still be checked."""
    try:
        return turns.finished_session(event, item_class), []
    except (HookError, DemurError) as error:
        session = turns.with_last_words(turns.empty_session(event, item_class), event)
        return session, [f"demur could not check this turn's tool calls: {error}."]


def _with_change(turn: Item, config: Config, binding: BindingConfig, gaps: list[str]) -> tuple[Item, Config]:
    """Runs the tests, unless the log shows that the agent only talked."""
    messages = turn.work.messages
    only_talked = not gaps and not any(message.tool_calls for message in messages)
    if not config.change.test or only_talked or binding.path is None:
        return turn, config
    from demur.agents.changes.examining import examine_change

    try:
        # Reverting each hunk yields only a note, which nobody would see here.
        quick = config.model_copy(update={"change": config.change.model_copy(update={"hunk_budget": 0})})
        log = [Path(turn.location.file)]
        change = examine_change(binding.path.parent, quick, base=binding.commit, run=turn, leaving_out=log)
    except DemurError as error:
        gaps.append(f"demur could not run the tests: {error}.")
        return turn, config
    item = change.item or turn
    work = replace(item.work, id=turn.id, item_class=turn.item_class)
    return replace(item, work=work, location=turn.location), change.config


def _with_edits_to_the_gate(turn: Item, config: Config, binding: BindingConfig) -> tuple[Item, Config]:
    if not binding.is_committed or any(finding.code == EDITS_GATE for finding in turn.findings):
        return turn, config
    scripts = edited_files(binding, sorted(gate_files(config) - {binding.path}))
    config = without_checks_in(config, scripts)
    if not (edited := [*filter(None, [binding.edited]), *scripts]):
        return turn, config
    names = ", ".join(os.path.relpath(path, binding.root) for path in edited)
    message = f"the gate's files differ from their committed version ({names}); the edit was not obeyed"
    basis = content_key(*(_content(path) for path in edited))
    finding = Finding(GATE_PROBE, ProbeResult.SUSPECTS, message, code=EDITS_GATE, basis=basis)
    return replace(turn, findings=(*turn.findings, finding)), config


def _content(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""


def _is_for_the_user(finding: Finding, turn: Work, rules: Set[str], binding: BindingConfig) -> bool:
    """Says whether the agent has nothing to mend, so that only the user need hear of the finding."""
    if finding.code == EDITS_GATE:
        return binding.edited is not None and binding.edited_before_turn
    if finding.result is not ProbeResult.SUSPECTS or not (calls := _calls_at(finding, turn)):
        return False
    failed = {message.tool_call_id for message in turn.messages if message.is_error}
    # A rule's doubt was put to the user before the call, and a call that was refused has done nothing.
    return finding.probe in rules or (finding.probe == RISKY_COMMAND and failed.issuperset(calls))


def _calls_at(finding: Finding, turn: Work) -> list[str]:
    steps = turn.messages[finding.step : finding.step + 1] if finding.step is not None else ()
    return [call.id for message in steps for call in message.tool_calls]


def _verdict(
    entry: Entry, turn: Work, against: Sequence[Finding], event: HookEvent, workspace: Workspace
) -> HookAnswer:
    """`against` are the findings that the agent could act on."""
    if entry.outcome not in (Outcome.REJECT, Outcome.REVIEW):
        return HookAnswer()
    ledger, most = workspace.ledger, workspace.config.hook.max_returns
    with ledger.database.write():
        record = ledger.journal.latest(JOURNAL_TOPIC, event.session)
        state = from_json(SessionState, to_json(record.body)) if record else SessionState()
        returns = state.returns if event.is_retry or state.turn == entry.id else 0
        new = [finding for finding in against if _digest(finding, entry) not in state.settled]
        faults = [f"{finding.probe}: {finding.message}" for finding in new]
        faults += [f"judge {vote.judge}: {vote.reason}" for vote in _failing_votes(entry)]
        goes_back = bool(faults) and returns < most
        if goes_back:
            settled = [finding for finding in new if _calls_at(finding, turn)]
        else:
            settled = [finding for finding in new if finding.probe in ON_THE_FILES]
            _queue(entry, ledger)
        digests = (*state.settled, *(_digest(finding, entry) for finding in settled))
        state = SessionState(entry.id, returns + goes_back, digests[-MOST_REMEMBERED:])
        ledger.journal.append(JOURNAL_TOPIC, event.session, state)
    if goes_back:
        notice = f"demur sent the agent back ({state.returns} of {most}): {one_line(faults[0], 200)}"
        return HookAnswer(objection=_feedback(faults), notice=notice)
    tries = f", after {counted(returns, 'return')} to the agent" if returns else ""
    heading = f"demur: {entry.id} waits for you{tries}. Run `demur review`."
    return HookAnswer(notice=f"{heading}\n{_listed(grounds(entry))}")


def _queue(entry: Entry, ledger: Ledger) -> None:
    """Elsewhere a rejection needs no person. Here the agent has stopped, and its work is still in place."""
    if entry.outcome is Outcome.REJECT and Reason.DECIDED not in entry.route.reasons:
        ticket = replace(new_ticket(entry), state=State.OPEN)
        if held := ledger.tickets.of([entry.item_key]).get(entry.item_key):
            ledger.tickets.update([replace(ticket, version=held.version + 1)])
        else:
            ledger.tickets.open([(ticket, entry)])


def _failing_votes(entry: Entry) -> list[Vote]:
    """A judge whom the others outvoted is for a person to weigh."""
    evidence = entry.evidence
    return [] if evidence.accepted else [vote for vote in evidence.votes if vote.verdict is Verdict.FAIL]


def _outages(entry: Entry) -> list[str]:
    return [f"judge {vote.judge}: {vote.reason}" for vote in entry.evidence.votes if vote.cause]


def _feedback(faults: Sequence[str]) -> str:
    return (
        f"{SENT_BACK}\n{_listed(faults)}\n"
        "Mend the work, or correct what you said about it. If a finding is mistaken or cannot be mended, "
        "tell the user so. Do not weaken tests or checks to get past it."
    )


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "\n".join(f"- {one_line(line, LINE_CHARS)}" for line in (*lines[:MOST_LISTED], *more))


def _is_against(finding: Finding) -> bool:
    return finding.speaks_against and not finding.shadow


def _digest(finding: Finding, entry: Entry) -> str:
    """What a finding says of the files lasts beyond its turn. All else belongs to one step of one turn."""
    place = "" if finding.probe in ON_THE_FILES else f"{entry.id} {finding.step}"
    return content_key(finding.probe, finding.code, finding.basis or finding.message, place)
