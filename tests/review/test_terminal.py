"""What only a real terminal shows: the question of consent, and the progress bar."""

import os
import pty
from contextlib import suppress

from support.gate import configure, item, judges, start, write_items


def at_a_terminal(*arguments, typed=""):
    ours, theirs = pty.openpty()
    process = start(
        *arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with suppress(OSError):  # Linux ends a closed terminal with an error.
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return process.wait(), shown.decode()


def test_consent_is_asked_once_and_a_yes_is_remembered(judge):
    configure(judges(judge, ["strict"], local=False))

    status, shown = at_a_terminal("check", write_items(item("a"), item("b")), typed="n\n")
    assert (status, shown.count("[y/N]"), judge.received) == (3, 1, [])
    assert "Send the text of your items to model-strict" in shown

    status, shown = at_a_terminal("check", write_items(item("a"), item("b")), typed="y\n")
    assert (status, shown.count("[y/N]"), len(judge.received)) == (0, 1, 2)
    assert "2/2" in shown

    status, shown = at_a_terminal("check", write_items(item("c")))
    assert (status, "[y/N]" in shown, len(judge.received)) == (0, False, 3)
