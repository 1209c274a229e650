"""Printed figures, for asking whether another is among them."""

from collections.abc import Iterable

from demur.claims.printed import Figure, first_within


class Known:
    def __init__(self, figures: Iterable[Figure]) -> None:
        self._values = sorted({abs(figure.value) for figure in figures})

    def holds(self, figure: Figure) -> bool:
        """One of them rounds to it."""
        return first_within(figure.spans(), self._values) is not None
