from pathlib import Path

import typer

from demur.cli import options
from demur.core.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(chosen: options.FormatOption = options.Format.TEXT, config: options.ConfigOption = None) -> None:
    """Write a commented config to start from."""
    from importlib.resources import files

    from demur.cli.running import show
    from demur.project import CONFIG_NAME

    path = config or Path(CONFIG_NAME)
    if path.exists():
        raise InputError(f"{path} exists already, and was left as it is")
    path.write_bytes(files("demur.config").joinpath("starter.toml").read_bytes())
    said = f"Wrote {path}. Uncomment the judges and checks that you want, then run `demur check FILE`."
    show(chosen, {"config": str(path)}, lambda page: page.line(said))
