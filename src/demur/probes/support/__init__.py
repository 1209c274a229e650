"""Checks a claim against the text of its source."""

from demur.probes.base import Probe
from demur.probes.support.numbers import NumberProbe
from demur.probes.support.quotations import QuotationProbe


def support_probes() -> list[Probe]:
    """They can suspect a claim, but never pass it: a true quotation may sit in a false sentence."""
    return [QuotationProbe(), NumberProbe()]
