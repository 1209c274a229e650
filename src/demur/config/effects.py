from demur.config.base import ConfigPath, Section


class EffectsConfig(Section):
    """`[effects]` says what counts as a run's effects, when runs of one case are compared."""

    changes: tuple[str, ...] = ()
    """Tools that change state, beyond those whose names say so."""
    reads: tuple[str, ...] = ()
    """Tools that change nothing, whatever their names say."""
    ignore: tuple[str, ...] = ()
    """Arguments that may differ between good runs, by name or as `tool.name`."""
    sufficient: tuple[str, ...] = ()
    """Classes in which the effects are all that matter, so that a match passes a run."""
    approvals: ConfigPath | None = None
    """A file that `demur approvals export` wrote."""
