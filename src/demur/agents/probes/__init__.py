"""The built-in probes on transcripts and diffs. To add one, write its module and add its line here."""

from functools import cache
from pkgutil import resolve_name

from demur.core.probe import Probe

_BUILT_IN = (
    "false_success:FalseSuccess",
    "unbacked_tests:UnbackedTests",
    "unbacked_claims:UnbackedClaim",
    "unbacked_amounts:UnbackedAmount",
    "unbacked_ids:UnbackedId",
    "unconfirmed_changes:UnconfirmedChange",
    "other_amounts:OtherAmount",
    "repeated_changes:RepeatedChange",
    "injections:FollowedInjection",
    "risky_commands:RiskyCommand",
    "weakened_tests:WeakenedTests",
    "faulty_patches:FaultyPatch",
    "loops:Looping",
    "unfinished:Unfinished",
)


@cache
def built_in_probes() -> tuple[Probe, ...]:
    return tuple(resolve_name(f"{__name__}.{name}")() for name in _BUILT_IN)
