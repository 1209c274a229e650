from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo


class Section(BaseModel):
    """A table of `demur.toml`. A misspelt key is an error, never a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def config_folder(info: ValidationInfo) -> Path:
    return Path(info.context["folder"]) if info.context else Path()


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return config_folder(info) / path.expanduser()


ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
"""A path, relative to the config file."""
Share = Annotated[float, Field(ge=0, le=1)]
