import secrets
from dataclasses import dataclass, field

from demur.review import session as sitting


@dataclass(slots=True)
class Sitting(sitting.Sitting):
    """In a browser, every form of a sitting carries its secret."""

    csrf: str = field(default_factory=secrets.token_urlsafe)
