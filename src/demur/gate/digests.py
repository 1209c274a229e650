"""Digests of a config's checks, by which a worker tells whether it has the same ones as a submitter."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path

from demur.codec import content_key
from demur.config import Config
from demur.config.checks import CheckConfig
from demur.gate.catalog import PLUGIN_GROUP

SCRIPT_SUFFIXES = frozenset({".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".rb", ".pl", ".r", ".ps1"})


def check_digests(config: Config) -> dict[str, str]:
    """Gives a digest for each check, rule, rubric and plug-in, under a label for people.

    It is the same on every machine that has the same config and scripts, wherever they lie.
    """
    tables = config.model_dump(
        mode="json", by_alias=True, exclude_defaults=True, include={"checks", "rules", "rubrics"}
    )
    for table, check in zip(tables.get("check", ()), config.checks, strict=True):
        table["files"] = list(_contents(check))
        if isinstance(check.json_schema, Path):
            del table["schema"]
    digests = {}
    for kind, declared in tables.items():
        for place, table in enumerate(declared, 1):
            label = f"{kind} {place}" + (f" ({table['name']})" if "name" in table else "")
            digests[label] = content_key(json.dumps(table, sort_keys=True))
    for setting, names in (("off", config.probes.off), ("shadow", config.probes.shadow)):
        digests |= {f"`{setting}` for {name}": "" for name in names}
    plugged_in = (point.name for point in entry_points(group=PLUGIN_GROUP))
    return digests | {f"plug-in {name}": "" for name in plugged_in if name not in config.probes.off}


def joint_digest(digests: Mapping[str, str]) -> str:
    return content_key(json.dumps(digests, sort_keys=True))


def differences(own: Mapping[str, str], submitted: Mapping[str, str]) -> list[str]:
    return [
        *(f"it lacks {label}" for label in submitted if label not in own),
        *(
            f"its {label} differs"
            for label in submitted
            if own.get(label, submitted[label]) != submitted[label]
        ),
        *(f"it alone has {label}" for label in own if label not in submitted),
    ]


def _contents(check: CheckConfig) -> Iterator[str]:
    """Gives digests of the schema and the scripts beside the config. A command's data files may differ."""
    named = [Path(word) for word in (*check.run, (check.python or "").rpartition(":")[0]) if word]
    files = [path for path in named if path.suffix.lower() in SCRIPT_SUFFIXES and not path.is_absolute()]
    for path in [*files, *([check.json_schema] if isinstance(check.json_schema, Path) else [])]:
        with suppress(OSError):
            yield content_key((check.folder / path).read_text(encoding="utf-8-sig", errors="replace"))
