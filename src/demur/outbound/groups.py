"""One question for many hosts, where asking of each would teach the user to stop reading."""

from demur.outbound.consent import Destination
from demur.outbound.lanes import Outbound


def named_alone(outbound: Outbound, destination: Destination) -> bool:
    """`--consent` already covers it, so it needs no place in the common question. Nobody is asked."""
    return outbound.consent.names(destination)
