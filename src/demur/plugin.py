"""The public API for a probe or an importer in another package, and for a `python` check."""

from typing import TypeAlias

from demur.core import evidence
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Message, ToolCall, Work
from demur.core.location import Location
from demur.core.probe import Probe
from demur.core.unread import Unread

__all__ = [
    "Grade",
    "Importer",
    "Location",
    "LoggedRun",
    "Message",
    "Observation",
    "Probe",
    "Record",
    "ToolCall",
    "Unread",
    "Work",
]

Observation: TypeAlias = evidence.Finding
"""What `confirms`, `refutes` and `suspects` give. Its fields are not public."""
