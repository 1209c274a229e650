"""What every page shows in place of a figure that rests on too little."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Shortfall:
    count: int
    needed: int
    of: str
    """What is counted, in the plural, such as "answered audits"."""
    next_step: str

    @property
    def progress(self) -> str:
        return f"{self.count:,} of the {self.needed:,} {self.of} that it takes"

    def __str__(self) -> str:
        return f"Too little to say: {self.progress}. {self.next_step}"
