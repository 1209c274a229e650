"""All that a probe in another package, or a `python` check, needs from demur. It is public API."""

from typing import TypeAlias

from demur.core import evidence
from demur.core.items import Message, ToolCall, Work
from demur.core.probe import Probe

__all__ = ["Message", "Observation", "Probe", "ToolCall", "Work"]

Observation: TypeAlias = evidence.Finding
"""What `confirms`, `refutes` and `suspects` give. Its fields are not public."""
