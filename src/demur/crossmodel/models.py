"""Which model gives the second opinion, how it is reached, and how well its id is known."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from demur.config import Config
from demur.config.judges import JudgeConfig
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.names import checked_name
from demur.crossmodel.model_status import Allowlist, ModelListing
from demur.files import read_text
from demur.judges.endpoints import endpoint_of
from demur.workspace import Workspace

DATA = Path(__file__).parents[1] / "data"
PROMOTIONS = "promotion"
"""The journal's topic for what a bakeoff adds to the allowlist."""


def cross_model(config: Config, name: str | None, tell: Callable[[str], None]) -> JudgeConfig | None:
    """Gives the judge that `name` or ARS_CROSS_MODEL names, or else the first, or else that bare model."""
    if name is not None:
        if judge := _configured(config, name):
            return judge
        known = ", ".join(judge.name for judge in config.judges) or "none"
        raise InputError(f"no judge is called {name!r}; the config has {known}")
    if not config.judges:
        return _from_environment()
    first, wanted = config.judges[0], os.environ.get("ARS_CROSS_MODEL", "").strip()
    if judge := _configured(config, wanted):
        return judge
    if wanted:
        tell(f"ARS_CROSS_MODEL names {wanted}, which no [[judge]] has. The first, {first.name}, is used.")
    return first


def judge_for(config: Config, model: str) -> JudgeConfig:
    """Takes a configured judge's name or model id, or a bare id."""
    return _configured(config, model) or _bare(model)


def list_models(workspace: Workspace, ids: list[str]) -> list[ModelListing]:
    """Lists these ids; or else those in use, then the rest of the allowlist without its warnings."""
    config, listed = workspace.config, allowlist(workspace)
    if ids:
        return [_describe(judge_for(config, model), listed) for model in ids]
    judges = [*config.judges, *filter(None, [_from_environment()])]
    used = {judge.model for judge in judges}
    rest = [
        _bare(model) for model in dict.fromkeys(listed.validated + listed.provisional) if model not in used
    ]
    return [_describe(judge, listed) for judge in judges] + [
        replace(_describe(judge, listed), warnings=()) for judge in rest
    ]


def status_warning(workspace: Workspace, judge: JudgeConfig) -> str | None:
    if not endpoint_of(judge).grounded:
        return None
    return allowlist(workspace).status(judge.model).warning(judge.model)


def allowlist(workspace: Workspace) -> Allowlist:
    """Joins demur's own list, the user's, and the bakeoffs passed in this ledger."""
    own = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "demur" / "models.toml"
    lists = [_read_allowlist(path) for path in (DATA / "models.toml", own) if path.exists()]
    promotions = workspace.ledger.journal.read(PROMOTIONS)
    lists += [TypeAdapter(Allowlist).validate_python(record.body) for record in promotions]
    return Allowlist.joined(lists)


def _read_allowlist(path: Path) -> Allowlist:
    try:
        table = tomllib.loads(read_text(path, limits.CONFIG_BYTES))
        return TypeAdapter(Allowlist).validate_python(table, extra="forbid")
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", Location(str(path))) from error
    except ValidationError as error:
        setting = error.errors()[0]["loc"][0]
        problem = f"{setting}: the file takes recommended = ID, validated = [IDS] and provisional = [IDS]"
        raise InputError(problem, Location(str(path))) from error


def _describe(judge: JudgeConfig, listed: Allowlist) -> ModelListing:
    route = endpoint_of(judge)
    status = listed.status(judge.model) if route.grounded else None
    return ModelListing(
        judge.model,
        "grounded" if route.grounded else "compatible" if route.url else "none",
        status,
        bool(route.url and route.key),
        route.provider if route.url else None,
        judge.model == listed.recommended,
        tuple(filter(None, [status and status.warning(judge.model), route.lacks])),
    )


def _configured(config: Config, name: str) -> JudgeConfig | None:
    by_name = [judge for judge in config.judges if judge.name == name]
    return next(iter(by_name + [judge for judge in config.judges if judge.model == name]), None)


def _from_environment() -> JudgeConfig | None:
    model = os.environ.get("ARS_CROSS_MODEL", "").strip()
    if model and os.environ.get("ARS_CROSS_MODEL_TRANSPORT", "").strip() not in ("", "api"):
        raise InputError("ARS_CROSS_MODEL_TRANSPORT: demur has only the transport `api`")
    return _bare(model) if model else None


def _bare(model: str) -> JudgeConfig:
    judge = JudgeConfig(name=checked_name(model, "the model's id"), model=model)
    effort = os.environ.get("ARS_CROSS_MODEL_REASONING_EFFORT", "").strip().lower()
    if effort and endpoint_of(judge).provider == "openai":
        # Reasoning counts toward the allowance, and without a config nothing else could raise it.
        return judge.model_copy(update={"reasoning_effort": effort, "max_output_tokens": 32_000})
    return judge
