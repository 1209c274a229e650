"""What every page shows in place of a figure that rests on too little."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Shortfall:
    count: int
    needed: int
    of: str
    """What is counted, in the plural, such as "answered audits"."""
    next_step: str

    def __str__(self) -> str:
        return (
            f"Too little to say: it takes {self.needed:,} {self.of}, and has {self.count:,}. {self.next_step}"
        )
