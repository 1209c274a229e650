"""A manuscript's URLs are a stranger's, and must not reach into the user's own network."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


class PrivateAddressError(OSError):
    """An OSError, so that the HTTP client treats it as an address that would not connect."""


def is_public(address: str) -> bool:
    """The answer is False also for what is not an address in its usual spelling, such as 2130706433."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        carried = (
            IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else parsed.ipv4_mapped or parsed.sixtofour
        )
        return is_public(str(carried)) if carried else parsed in _GLOBAL_UNICAST and parsed.is_global
    return parsed.is_global and not parsed.is_multicast and parsed not in _PROTOCOL_ASSIGNMENTS


def public_socket(target: tuple[Any, ...]) -> socket.socket:
    """Sees the very address about to be connected to, so no second DNS answer can differ from it."""
    family, kind, protocol, _, address = target
    if not is_public(address[0]):
        raise PrivateAddressError
    return socket.socket(family, kind, protocol)


async def refuse_private(host: str) -> None:
    """Guards a request that a proxy will make. A full name that only the proxy can resolve is let through."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except OSError:
        if "." in host.rstrip("."):
            return
        raise PrivateAddressError from None
    if not all(is_public(str(address[0])) for *_, address in found):
        raise PrivateAddressError
