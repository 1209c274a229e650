from enum import StrEnum


class Reason(StrEnum):
    """Why an item has its outcome. The values are those of `reasons` in the JSON report."""

    DECIDED = "decided"
    WAIVED = "waived"
    LAPSED = "lapsed"
    """A person called it bad, on findings that no longer stand."""
    REFUTED = "refuted"
    SUSPECTED = "suspected"
    OBJECTION = "objection"
    CONFLICT = "conflict"
    PANEL_FAILED = "panel_failed"
    PANEL_PASSED = "panel_passed"
    CONFIRMED = "confirmed"
    NO_EVIDENCE = "no_evidence"
    NO_VERDICT = "no_verdict"
    UNREAD = "unread"
    PARTS = "parts"
    """The judges who passed it read it only in parts."""
    DIVERGENCE = "D"
    """The judges split, or a lone judge is not confident."""
    KNOWN_REVERSAL = "T1"
    AGREED_IN_KNOWN_REVERSAL = "T2"
    LEARNED = "learned"
    MAX_ESCAPE = "max_escape"
