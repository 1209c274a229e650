"""Model ids with their status, a smoke test, and a bakeoff."""

from collections.abc import Sequence
from pathlib import Path

from demur.codec import to_plain
from demur.core.items import Json
from demur.crossmodel.bakeoff.scores import Estimate
from demur.crossmodel.model_status import Bakeoff, ModelListing, Smoke
from demur.reports.terminal import Page


def draw_models(page: Page, models: Sequence[ModelListing]) -> None:
    rows = (
        (
            model.id,
            model.route,
            (model.status or "-") + (", recommended" if model.recommended else ""),
            "set" if model.key_set else "not set",
        )
        for model in models
    )
    page.table(("id", "route", "status", "key"), rows, text_columns=4)
    for warning in dict.fromkeys(warning for model in models for warning in model.warnings):
        page.line(warning, style="yellow", hang=2)


def smoke_json(smoke: Smoke) -> Json:
    return {**to_plain(smoke), "passed": smoke.passed}


def draw_smoke(page: Page, smoke: Smoke) -> None:
    for check in smoke.checks:
        page.line(f"{_mark(check.passed)} {check.name.replace('_', ' ')}: {check.detail}", hang=5)
    _draw_result(page, f"the smoke test of {smoke.model}", smoke.passed)


def bakeoff_json(bakeoff: Bakeoff, record: Path) -> Json:
    return {**to_plain(bakeoff), "smoke": smoke_json(bakeoff.smoke), "record": str(record)}


def draw_bakeoff(page: Page, bakeoff: Bakeoff, record: Path) -> None:
    draw_smoke(page, bakeoff.smoke)
    page.blank()
    page.line(f"Probe set version {bakeoff.probe_set_version}, with the sha256")
    page.line(bakeoff.probe_set_sha256, 2)
    for measure in bakeoff.measures:
        page.blank()
        page.heading(f"{_mark(measure.passed)} {measure.name.replace('_', ' ')}: {measure.rule}")
        page.line(f"{bakeoff.baseline}: {_estimate(measure.baseline)}", 5)
        page.line(f"{bakeoff.candidate}: {_estimate(measure.candidate)}", 5)
    page.blank()
    _draw_result(page, f"{bakeoff.candidate} against {bakeoff.baseline}", bakeoff.passed)
    default = (
        f"is now {bakeoff.recommended}: {bakeoff.reason}"
        if bakeoff.reason
        else f"stays {bakeoff.recommended}"
    )
    for line in (f"It is {bakeoff.status}. The recommended default {default}.", *bakeoff.notes):
        page.line(line)
    page.line(f"Recorded in {record}", style="dim")


def _estimate(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:g}"
    if estimate.of is None:
        return f"{estimate.value:.2f} s (95% interval {estimate.low:.2f} to {estimate.high:.2f})"
    interval = f"95% interval {estimate.low:.0%} to {estimate.high:.0%}"
    return f"{estimate.value:.1%}, {estimate.hits} of {estimate.of} ({interval})"


def _draw_result(page: Page, subject: str, passed: bool) -> None:
    page.heading(f"{'Passed' if passed else 'Failed'}: {subject}.", "bold green" if passed else "bold red")


def _mark(passed: bool) -> str:
    return "pass" if passed else "FAIL"
