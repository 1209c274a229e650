"""The importers of other tools' logs. All of them, the built-in ones too, are found by entry point."""

from functools import cache
from typing import TYPE_CHECKING

from demur.core.errors import InputError
from demur.core.importer import Importer
from demur.core.items import Json

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

PLUGIN_GROUP = "demur.importers"


def importer_for(record: Json, *, could_be_an_item: bool) -> Importer | None:
    asked = (importer for importer in installed() if importer.resembles_items or not could_be_an_item)
    return next((importer for importer in asked if _recognises(importer, record)), None)


@cache
def installed() -> list[Importer]:
    """Other packages' importers are asked first, so that one can take a format over."""
    from importlib.metadata import entry_points  # It is slow to load, and a hook names its own importer.

    points = sorted(entry_points(group=PLUGIN_GROUP), key=lambda point: (_is_built_in(point), point.name))
    return sorted(map(_load, points), key=lambda importer: importer.general)


def _is_built_in(point: "EntryPoint") -> bool:
    return point.module.startswith(f"{__name__}.")


def _load(point: "EntryPoint") -> Importer:
    """A broken importer stops the run, since another reader might misread the logs that it is for."""
    try:
        importer = point.load()()
        if not isinstance(importer, Importer) or not hasattr(importer, "title"):
            raise TypeError("it must be a demur.plugin.Importer with a title")
    except Exception as error:
        raise InputError(
            f"the importer {point.value} cannot be loaded ({type(error).__name__}: {error}); "
            "mend or uninstall its package"
        ) from error
    return importer


def _recognises(importer: Importer, record: Json) -> bool:
    try:
        return importer.recognises(record)
    except (AttributeError, LookupError, TypeError, ValueError):
        return False  # A record of another shape is not in this format.
