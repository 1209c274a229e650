"""`demur hook` gates a coding agent from inside its own loop: before each tool call, and when it stops.

An agent waits for this before every call, so what only a stop needs is imported only at a stop.
"""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from getopt import GetoptError, getopt
from pathlib import Path

from demur.hook.protocols import (
    AGENTS,
    HookAnswer,
    HookError,
    HookEvent,
    HookOptions,
    Moment,
    read_event,
    reply_to,
)

COULD_NOT_RUN = 1
"""Every agent takes 2, the status that demur's other commands give, as an order to block."""


def main(arguments: Sequence[str]) -> int:
    """Takes the words after `demur hook`, and gives the exit status."""
    try:
        pairs, rest = getopt(list(arguments), "", ["agent=", "class=", "config=", "consent=", "ledger="])
        if rest:
            raise GetoptError(f"no command is called {rest[0]!r}")
    except GetoptError as error:
        return _fail(f"{error}; see `demur hook --help`")
    given, hosts = dict(pairs), tuple(value for name, value in pairs if name == "--consent")
    config = Path(given["--config"]) if "--config" in given else None
    return run_hook(
        HookOptions(given.get("--agent"), given.get("--class"), config, given.get("--ledger"), hosts)
    )


def run_hook(options: HookOptions) -> int:
    """Reads one payload from standard input, and answers on standard output. Silence is no objection."""
    if options.agent and options.agent not in AGENTS:
        return _fail(f"--agent takes one of {', '.join(AGENTS)}")
    if sys.stdin is None or sys.stdin.isatty():
        return _fail("it reads an agent's payload on standard input; `demur hook install` sets that up")
    try:
        event = read_event(sys.stdin.buffer.read(), options.agent)
    except HookError as error:
        return _fail(str(error))
    if event is not None:
        with redirect_stdout(sys.stderr):
            answer = _answer(event, options)
        if reply := reply_to(event, answer):
            print(json.dumps(reply))
    return 0


def _answer(event: HookEvent, options: HookOptions) -> HookAnswer:
    try:
        if event.moment is Moment.BEFORE_CALL:
            from demur.hook.before_call import check_call

            return check_call(event, options)
        from demur.hook.at_stop import check_turn

        return check_turn(event, options)
    except Exception as error:  # To the agent, a crash looks like no objection.
        from demur.core.errors import DemurError

        is_expected = isinstance(error, HookError | DemurError | OSError)
        cause = str(error) if is_expected else f"{type(error).__name__}: {error}"
        subject = "call" if event.moment is Moment.BEFORE_CALL else "turn"
        notice = f"demur could not check this {subject}: {cause}"
        print(notice, file=sys.stderr)
        # Refusing every call would leave the agent unable to mend the cause, so the user is asked instead.
        asks = event.moment is Moment.BEFORE_CALL and event.agent.can_ask
        return HookAnswer(question=notice if asks else "", notice=notice)


def _fail(problem: str) -> int:
    print(f"demur hook could not run: {problem}", file=sys.stderr)
    return COULD_NOT_RUN
