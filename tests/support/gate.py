"""Short ways to write items and configs."""

import json
import subprocess
import sys
import time
from pathlib import Path

VERDICTS = {"p": "pass", "f": "fail", "a": "abstain"}


def votes(pattern, confidence=0.95):
    """`votes("ppf")` is two passes and a fail."""
    return [
        {"judge": f"j{seat}", "verdict": VERDICTS[letter], "confidence": confidence}
        for seat, letter in enumerate(pattern)
    ]


def item(name, pattern="", item_class="refund", **fields):
    given = {"votes": votes(pattern)} if pattern else {}
    return {"id": name, "class": item_class, "task": "Say it.", "output": f"Answer {name}."} | given | fields


def write_items(*items, name="runs.jsonl"):
    Path(name).write_text("".join(json.dumps(one) + "\n" for one in items))
    return name


def table(header, **settings):
    return f"{header}\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())


def judges(server, names=("strict", "balanced", "lenient"), **settings):
    usual = {"base_url": f"{server.url}/v1", "local": True, "retries": 0}
    return "".join(
        table("[[judge]]", **{"name": name, "model": f"model-{name}", "persona": name} | usual | settings)
        for name in names
    )


def configure(*tables, **routing):
    Path("demur.toml").write_text("\n".join((*tables, table("[routing]", **{"audit": 0} | routing))))


def start(*arguments, **options):
    """demur in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "demur", *map(str, arguments)], **pipes | options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
