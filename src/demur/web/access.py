"""Who may come in, and under which host names."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

from demur.config.server import Role, TokenConfig
from demur.core.errors import InputError
from demur.core.names import checked_name


@dataclass(frozen=True, slots=True)
class Access:
    tokens: Sequence[TokenConfig] = ()
    """Without any, the server trusts whoever can reach it, and so stays on loopback."""
    local_reviewer: str | None = None
    """Without tokens, the name that a browser starts with."""
    public: SplitResult | None = None
    """The address that people use, where it is not the one that the server listens on."""

    @property
    def reviewers(self) -> list[str]:
        return sorted({holder.name for holder in self.tokens if holder.role is Role.REVIEW})

    def holder_of(self, token: str) -> TokenConfig | None:
        given = _digest(token.strip())
        return next((holder for holder in self.tokens if secrets.compare_digest(holder.sha256, given)), None)

    def answers_to(self, host_header: str) -> bool:
        """A strange name may be another site's, pointed at this machine. An IP address cannot be."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            if is_loopback(name) or (self.public and name == self.public.hostname):
                return True
            return bool(ip_address(name) and self.tokens)
        except ValueError:
            return False

    def is_own_origin(self, origin: str, host_header: str) -> bool:
        return origin in (f"http://{host_header}", f"https://{host_header}", self.public_origin)

    @property
    def public_origin(self) -> str | None:
        return f"{self.public.scheme}://{self.public.netloc.lower()}" if self.public else None


def access_for(tokens: Sequence[TokenConfig], host: str, url: str | None, reviewer: str | None) -> Access:
    if not tokens and (url or not is_loopback(host)):
        raise InputError(
            f"serving at {url or host} needs a token for each reviewer, and the config has none; "
            "make one with `demur token NAME >> demur.toml`"
        )
    name = reviewer and checked_name(reviewer, "the reviewer's name")
    return Access(tokens, name, _public_address(url) if url else None)


def tokens_in_words(tokens: Sequence[TokenConfig]) -> str:
    if tokens:
        return "Tokens are on, so everyone needs theirs."
    return "Tokens are off, so anyone on this machine can review."


def new_token(name: str, role: Role) -> tuple[str, TokenConfig]:
    token = f"demur_{secrets.token_urlsafe(32)}"
    return token, TokenConfig(name=checked_name(name.strip(), "the name"), sha256=_digest(token), role=role)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _digest(token: str) -> str:
    """256 random bits cannot be guessed from their hash, so it needs no salt and no slow function."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _public_address(url: str) -> SplitResult:
    problem = InputError("--url takes an address without a path, such as https://review.example.org")
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise problem from error
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.path.strip("/"):
        raise problem
    return parts
