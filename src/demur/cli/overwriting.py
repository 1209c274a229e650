"""Decides whether a report may be written to a file. It never goes over an input or the ledger."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from demur.config import Config
from demur.core.errors import InputError
from demur.reports.run import RunReport
from demur.workspace import Workspace


def refuse_unwritable(output: Path) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: name a file in a folder that exists")
    is_replaced = output.is_file() or not output.exists()
    needed = [*([output] if output.exists() else []), *([output.resolve().parent] if is_replaced else [])]
    if not all(os.access(path, os.W_OK) for path in needed):
        raise InputError(f"cannot write {output}: permission denied")


def refuse_known_inputs(output: Path, workspace: Workspace, inputs: Iterable[Path | None]) -> None:
    if _is_among(output, _ledger_files(workspace)):
        raise InputError(f"the report would overwrite the ledger {output}")
    if _is_among(output, [*inputs, *_named_in(workspace.config)]) or _is_standard_input(output):
        raise InputError(f"the report would overwrite the input {output}")


def refuse_files_read(output: Path, report: RunReport) -> None:
    """Only after a run is it known which files a manuscript includes. Other runs' inputs count too."""
    if output.is_file() and (
        report.was_an_input(output)
        or _is_among(output, map(Path, {entry.location.file for entry in report.entries(None)}))
    ):
        raise InputError(
            f"the report would overwrite the input {output}; `demur report {report.run} -o FILE` "
            "writes it elsewhere"
        )


def _is_among(output: Path, paths: Iterable[Path | None]) -> bool:
    for path in filter(None, paths):
        with suppress(OSError, ValueError):
            if path.resolve() == output.resolve() or path.samefile(output):
                return True
    return False


def _is_standard_input(output: Path) -> bool:
    with suppress(OSError, ValueError):
        return output.is_file() and os.path.samestat(os.fstat(sys.stdin.fileno()), output.stat())
    return False


def _ledger_files(workspace: Workspace) -> list[Path]:
    from demur.ledger.database import ledger_url

    url = ledger_url(str(workspace.address))
    suffixes = ("", "-wal", "-shm") if url.get_backend_name() == "sqlite" else ()
    return [Path(f"{url.database}{suffix}") for suffix in suffixes]


def _named_in(config: Config) -> Iterator[Path | None]:
    yield from (
        config.path,
        *config.registries.files,
        config.registries.retractions,
        config.effects.approvals,
    )
    for check in config.checks:
        if isinstance(check.json_schema, Path):
            yield check.json_schema
        yield from (
            check.folder / word for word in (*check.run, (check.python or "").rpartition(":")[0]) if word
        )
