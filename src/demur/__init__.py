"""A verification gate for AI-made work. This module and `demur.plugin` export the whole public API."""

from typing import TYPE_CHECKING

from demur.core.version import VERSION

if TYPE_CHECKING:
    from demur.api import DemurError, Finding, Gate, Report, Result, Vote, check, check_async, decide, queue

__all__ = [
    "DemurError",
    "Finding",
    "Gate",
    "Report",
    "Result",
    "Vote",
    "check",
    "check_async",
    "decide",
    "queue",
]
__version__ = VERSION

if not TYPE_CHECKING:  # A type checker would take any misspelt name for an export.

    def __getattr__(name: str) -> object:
        """The API loads on first use, since every command imports this package."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from demur import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
