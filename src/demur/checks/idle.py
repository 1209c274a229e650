"""Notes on the checks and rules that applied to nothing in a run, which often means a misspelt name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from demur.checks.declared import DeclaredProbe
from demur.checks.globs import CaselessGlobs, ToolGlobs
from demur.checks.rules.probe import Rule
from demur.core.items import Work

_MOST_NAMES = 6


class IdleProbes:
    """Sees each item of a run, and then says which declared probes met nothing to apply to."""

    def __init__(self, probes: Iterable[DeclaredProbe]) -> None:
        self._probes = list(probes)
        self._classes: set[str] = set()
        self._tools = defaultdict[str, set[str]](set)
        """The tools that were called, for each class that has a transcript."""

    def see(self, work: Work) -> None:
        if not self._probes:
            return
        self._classes.add(work.item_class)
        if work.messages:
            self._tools[work.item_class].update(
                call.name for message in work.messages for call in message.tool_calls
            )

    def notes(self) -> list[str]:
        """Gives a note for each cause, which names all the probes that share it."""
        if not self._classes:
            return []
        by_cause = defaultdict[tuple[str, str, str], list[str]](list)
        for probe in self._probes:
            kind = "rule" if isinstance(probe, Rule) else "check"
            for effect, cause in self._causes(probe):
                by_cause[kind, effect, cause].append(probe.name)
        return [
            f"The {kind}{'s' if names[1:] else ''} {_listed(names, 'and')} {effect}: {cause}."
            for (kind, effect, cause), names in by_cause.items()
        ]

    def _causes(self, probe: DeclaredProbe) -> Iterator[tuple[str, str]]:
        covered = [name for name in self._classes if probe.covers(name)]
        if not covered:
            nearest = _nearest(probe.classes, self._classes, "class")
            yield "applied to nothing", f"no item has the class {_listed(probe.classes, 'or')}{nearest}"
            return
        for glob, near in _misspelt(probe.classes, self._classes, CaselessGlobs):
            yield "may have missed items", f"none has the class {glob!r}; the nearest class is {near!r}"
        if isinstance(probe, Rule):
            transcripts = [self._tools[name] for name in covered if name in self._tools]
            yield from _unmet_tools(probe.spec.tools, transcripts)


def _unmet_tools(globs: tuple[str, ...], transcripts: list[set[str]]) -> Iterator[tuple[str, str]]:
    called, wanted = set[str]().union(*transcripts), ToolGlobs(globs)
    if not transcripts:
        yield "applied to nothing", "no item that it covers has a transcript under `messages`"
    elif globs != ("*",) and not any(name in wanted for name in called):
        yield (
            "matched no call",
            f"no tool called {_listed(globs, 'or')} was used{_nearest(globs, called, 'tool')}",
        )
    else:
        for glob, near in _misspelt(globs, called, ToolGlobs):
            yield "may have missed calls", f"none was to {glob!r}; the nearest tool is {near!r}"


def _misspelt(
    globs: Collection[str], seen: Collection[str], kind: type[CaselessGlobs]
) -> Iterator[tuple[str, str]]:
    """Finds the names of a list that matched nothing, and are very like a name that the list leaves out."""
    matched = kind(globs)
    left_out = [name for name in seen if name not in matched]
    for glob in globs:
        alone = kind([glob])
        if not any(name in alone for name in seen) and (near := _closest([glob], left_out, 0.85)):
            yield glob, near


def _nearest(globs: Collection[str], seen: Collection[str], noun: str) -> str:
    if near := _closest(globs, seen, 0.6):
        return f"; the nearest {noun} is {near!r}"
    return f"; this run has {_listed(sorted(seen), 'and')}" if seen else ""


def _closest(globs: Collection[str], seen: Collection[str], cutoff: float) -> str | None:
    folded = {name.casefold(): name for name in sorted(seen)}
    near = (name for glob in globs for name in get_close_matches(glob.casefold(), folded, 1, cutoff))
    return next((folded[name] for name in near), None)


def _listed(names: Collection[str], conjunction: str) -> str:
    shown = [repr(name) for name in list(names)[:_MOST_NAMES]]
    if len(names) > _MOST_NAMES:
        shown.append(f"{len(names) - _MOST_NAMES} more")
    return f" {conjunction} ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
