"""How well a model id is known to work, and the tests that raise it. Status never routes a call."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from demur.crossmodel.bakeoff.scores import BakeoffMeasure, BakeoffTrial


class IdStatus(StrEnum):
    VALIDATED = "validated"
    PROVISIONAL = "provisional"
    UNLISTED = "unlisted"

    def warning(self, model: str) -> str | None:
        return {
            IdStatus.PROVISIONAL: f"{model} is provisional: it has not yet passed `demur bakeoff`.",
            IdStatus.UNLISTED: f"{model} is not a known-good id, and the API may reject it. "
            f"Run `demur smoke {model}` before you trust its results.",
        }.get(self)


@dataclass(frozen=True, slots=True)
class Allowlist:
    recommended: str = ""
    validated: tuple[str, ...] = ()
    provisional: tuple[str, ...] = ()

    def status(self, model: str) -> IdStatus:
        if model in self.validated:
            return IdStatus.VALIDATED
        return IdStatus.PROVISIONAL if model in self.provisional else IdStatus.UNLISTED

    @classmethod
    def joined(cls, lists: Iterable["Allowlist"]) -> "Allowlist":
        """Ids only rise, and the last recommendation stands."""
        whole = cls()
        for part in lists:
            whole = cls(
                part.recommended or whole.recommended,
                whole.validated + part.validated,
                whole.provisional + part.provisional,
            )
        return whole


@dataclass(frozen=True, slots=True)
class ModelListing:
    id: str
    route: str
    """grounded, compatible or none."""
    status: IdStatus | None
    """Only a grounded route has one."""
    key_set: bool
    provider: str | None
    recommended: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SmokeCheck:
    name: str
    passed: bool
    detail: str


@dataclass(frozen=True, slots=True)
class Smoke:
    model: str
    checks: tuple[SmokeCheck, ...]

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)


@dataclass(frozen=True, slots=True)
class Bakeoff:
    run: str
    day: str
    candidate: str
    baseline: str
    endpoints: tuple[str, str]
    """The candidate's, then the baseline's."""
    probe_set_version: str
    probe_set_sha256: str
    smoke: Smoke
    measures: tuple[BakeoffMeasure, ...] = ()
    candidate_trials: tuple[BakeoffTrial, ...] = ()
    baseline_trials: tuple[BakeoffTrial, ...] = ()
    passed: bool = False
    status: IdStatus = IdStatus.UNLISTED
    """The candidate's, after this run."""
    recommended: str = ""
    """The default, after this run."""
    reason: str | None = None
    """Why this run changed the default."""
    notes: tuple[str, ...] = ()
