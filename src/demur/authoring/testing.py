"""`demur rules test`: picks the rules and the runs to try them on."""

from collections.abc import Sequence
from pathlib import Path

from demur.authoring.labelled import decided_runs, runs_in_files
from demur.authoring.trials import RuleTrial, try_rules
from demur.checks.rules.probe import Rule
from demur.config.loading import load_config
from demur.core.errors import InputError
from demur.gate.catalog import declared_probes
from demur.workspace import Workspace


def trial_of(
    workspace: Workspace, paths: Sequence[Path], labels: Sequence[Path], names: Sequence[str]
) -> RuleTrial:
    configs = [load_config(path) for path in paths if path.suffix.lower() == ".toml"] or [workspace.config]
    files = [path for path in paths if path.suffix.lower() != ".toml"]
    rules = [probe for config in configs for probe in declared_probes(config) if isinstance(probe, Rule)]
    if not rules:
        raise InputError("there is no [[rule]] to try; add one to demur.toml, or name a .toml file of rules")
    known = [rule.name for rule in rules]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"no rule is called {unknown[0]!r}; there is {', '.join(known)}")
    if labels and not files:
        raise InputError("--truth labels the runs of a file; name that file too")
    chosen = [rule for rule in rules if not names or rule.name in names]
    trial = try_rules(chosen, runs_in_files(workspace, files, labels) if files else decided_runs(workspace))
    if not trial.runs.total() and not trial.idle_notes:
        raise InputError(
            'no run has a truth; give each a `truth` of "good" or "bad", or name their labels with --truth'
            if files
            else "nobody has decided a run yet; decide some with `demur review`, or name a labelled file"
        )
    return trial
