"""The user's mistakes. A provider's fault is never an exception: it is recorded as evidence."""

from demur.core.location import Location


class DemurError(Exception):
    """demur could not do what was asked. The message is written for the user."""


class InputError(DemurError):
    """A file, setting or argument that cannot be used."""

    def __init__(self, problem: str, location: Location | None = None) -> None:
        super().__init__(f"{location}: {problem}" if location else problem)
        self.problem = problem
        self.location = location


class ConflictError(DemurError):
    """Somebody else holds or has changed what the user was about to change."""
