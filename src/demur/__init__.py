"""A verification gate for AI-made work. What this module exports is the whole public API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from demur.api import DemurError, Finding, Report, Result, Vote, check, check_async, decide, queue

__all__ = ["DemurError", "Finding", "Report", "Result", "Vote", "check", "check_async", "decide", "queue"]

if not TYPE_CHECKING:  # A type checker would take any misspelt name for an export.

    def __getattr__(name: str) -> object:
        """The API loads on first use, since every command imports this package."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from demur import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
