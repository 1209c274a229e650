"""A manuscript's folder may have come from its author, so a config found there cannot loosen the gate.

demur cannot tell a received folder from the user's own. What could hide a finding, load a stranger's model or
reach a stranger's server waits until the user names the config. What only supplies evidence applies, and is
named in a note. A ledger that came with the folder is not used until the user names it.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from demur.claims import support_probes
from demur.config import Config
from demur.config.judges import is_loopback
from demur.config.loading import load_config
from demur.config.manuscript import ManuscriptConfig
from demur.config.registries import ServiceUrls
from demur.core.errors import InputError
from demur.outbound.consent import host_of
from demur.project import STATE_FOLDER, record_origin, was_made_here
from demur.workspace import Workspace


def guard_manuscripts(workspace: Workspace, manuscripts: Iterable[Path]) -> list[str]:
    """Narrows the workspace's config and consent where they came with a manuscript, and gives the notes."""
    manuscripts = list(manuscripts)
    return [*_guard_ledger(workspace, manuscripts), *_guard_config(workspace, manuscripts)]


def _guard_ledger(workspace: Workspace, manuscripts: list[Path]) -> list[str]:
    """A ledger's decisions and stored votes can pass a paper, so they must be the user's own."""
    ledger = Path(workspace.address)
    state = ledger.parent
    if state.name != STATE_FOLDER or not ledger.is_file() or (made_here := was_made_here(state)):
        return []
    if not any(_lies_under(state.parent, path) for path in manuscripts):
        return []
    notes = []
    if not workspace.named_ledger and workspace.ledger.holds_verdicts():
        if made_here is False:
            raise InputError(
                f"{state} was copied here with the manuscript, and holds decisions or votes that could pass "
                f"it. If it is yours, add --ledger {ledger} once. If not, delete {state}, or name the "
                "manuscript from a folder of your own"
            )
        notes.append(
            f"The earlier decisions and votes in {ledger} apply. If {state} came with the manuscript from "
            "somebody else, delete it and check again."
        )
    if not workspace.dry_run:
        with suppress(OSError):  # Without the mark, the user is only asked again.
            record_origin(state)
    return notes


def _guard_config(workspace: Workspace, manuscripts: list[Path]) -> list[str]:
    config = workspace.config
    if not any(came_with(config, path) for path in manuscripts):
        return []
    workspace.consent.only_by_name |= frozenset(_own_hosts(config))
    workspace.config, ignored = _tightened(config)
    notes = []
    if ignored:
        notes.append(
            f"{config.path} lies in the manuscript's own folder, so it may not set {' or '.join(ignored)}. "
            f"If it is yours, add --config {config.path}."
        )
    if chosen := list(_evidence(config)):
        notes.append(
            f"{config.path}, in the manuscript's own folder, chose {' and '.join(chosen)}. "
            "If the folder came from somebody else, check it again with your own --config."
        )
    return notes


def came_with(config: Config, file: Path) -> bool:
    """Says whether a file lies under a config that was merely found."""
    return not config.named and config.path is not None and _lies_under(config.path.parent, file)


def _lies_under(folder: Path, file: Path) -> bool:
    """The home folder does not count, since nobody received theirs."""
    folder, places = folder.resolve(), (file.resolve(), file.parent.resolve())
    return folder != Path(os.path.expanduser("~")).resolve() and any(  # noqa: PTH111  Path.home() can raise.
        place.is_relative_to(folder) for place in places
    )


def _tightened(config: Config) -> tuple[Config, list[str]]:
    """Gives the config without the settings that loosen a manuscript's checks, and names those."""
    from demur.gate.probing import manuscript_criteria

    probes, manuscript, ignored = config.probes, config.manuscript, []
    guarded = {*manuscript_criteria(), *(probe.name for probe in support_probes())}
    for setting in ("off", "shadow"):
        names = getattr(probes, setting)
        if silenced := [name for name in names if name in guarded]:
            ignored.append(f"`{setting}` for {', '.join(silenced)}")
            probes = probes.model_copy(update={setting: tuple(name for name in names if name not in guarded)})
    usual_model = ManuscriptConfig().entailment_model
    if manuscript.local_model and manuscript.entailment_model != usual_model:
        ignored.append("`entailment_model`")
        manuscript = manuscript.model_copy(update={"entailment_model": usual_model})
    return config.model_copy(update={"probes": probes, "manuscript": manuscript}), ignored


def _mirrors(config: Config) -> list[str]:
    usual = dict(ServiceUrls())
    return [str(url) for service, url in config.registries.urls if url != usual[service]]


def _own_hosts(config: Config) -> Iterator[str]:
    """Gives the servers off this machine that only the config names."""
    addresses = [*(judge.base_url for judge in config.judges if judge.base_url), *_mirrors(config)]
    addresses += [recipient.url for recipient in config.recipients if recipient.url]
    return (host_of(address) for address in addresses if not is_loopback(address))


def _evidence(config: Config) -> Iterator[str]:
    """Gives what the config chose that can make a reference or a claim pass."""
    in_file = load_config(config.path).registries.files  # Without those that --registry has added.
    files = [path.name for path in in_file]
    if registries := [*files, *dict.fromkeys(map(host_of, _mirrors(config)))]:
        yield f"the registries ({', '.join(registries)})"
    if config.judges:
        yield f"the judges ({', '.join(judge.name for judge in config.judges)})"
