"""The pages that a provider's search found. They stand apart so that pure code can weigh them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CitedPage:
    """A page that the API ties to the answer."""

    url: str
    title: str = ""
    passage: str = ""
    """It is quoted from the page by the API, never written by the model."""
    opaque: bool = False
    """The API hides which page it is behind a redirect."""
