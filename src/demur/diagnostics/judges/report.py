"""`demur judges`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.core.rates import Rate
from demur.core.runs import counted
from demur.diagnostics.judges.errors import ErrorOverlap, JudgeErrors, JudgePair
from demur.diagnostics.judges.panels import FEWEST_OF_EACH, PanelChoice, ScoredPanel
from demur.diagnostics.shortfall import Shortfall
from demur.reports.terminal import Page

TYPICAL_CALL = (1000, 100)
"""The tokens in and out by which prices are compared."""
MOST_PAIRS = 8
FEWEST_FOR_A_RATE = 5


@dataclass(frozen=True, slots=True)
class JudgesReport:
    items: int
    bad: int
    judges: list[JudgeErrors]
    pairs: list[JudgePair]
    panel: list[str]
    worth: float | None
    """The number of independent judges that the panel is worth."""
    choice: PanelChoice | None
    notes: list[str]
    too_little: dict[str, Shortfall]
    """Why the `rates` should not be relied on, and why `worth` is not given, under those keys."""

    @property
    def shortfall(self) -> Shortfall | None:
        return self.too_little.get("worth")

    def in_words(self, rate: Rate | None) -> str:
        """A bare count stands in for a rate that the sample cannot bear."""
        return (
            f"{rate.hits:,} of {rate.count:,}" if rate and "rates" in self.too_little else rate_in_words(rate)
        )

    @property
    def caption(self) -> str:
        sample = f"{counted(self.items, 'item')}, {self.bad:,} of them bad."
        if shortfall := self.too_little.get("rates"):
            return f"{sample} These are counts. What are the judges' rates? {shortfall}"
        return f"{sample} Rates have 95% intervals."

    @property
    def erring_together(self) -> list[JudgePair]:
        """A sample that leans to splits hides shared errors, so those that it does show are told."""
        return [pair for pair in self.pairs if pair.errs_together]


def draw_judges(page: Page, report: JudgesReport) -> None:
    page.heading(report.caption)
    rows = (
        (
            one.judge + ("*" if one.judge in report.panel else ""),
            *map(report.in_words, (one.misses, one.false_alarms, one.abstentions)),
        )
        for one in report.judges
    )
    page.table(("judge", "misses", "false alarms", "abstains"), rows)
    page.line("* On the panel.")
    page.blank()
    page.heading("Shared errors")
    for line in independence_in_words(report):
        page.line(line)
    _draw_pairs(page, report.erring_together)
    if "rates" not in report.too_little:
        page.blank()
        _draw_choice(page, report.choice)
    for note in report.notes:
        page.blank()
        page.line(note)


def rate_in_words(rate: Rate | None) -> str:
    if rate is None:
        return "-"
    if rate.count < FEWEST_FOR_A_RATE:
        return f"too few ({rate.hits} of {rate.count})"
    return f"{rate.value:.0%} ({rate.low * 100:.0f}-{rate.high * 100:.0f})"


def independence_in_words(report: JudgesReport) -> Iterator[str]:
    together = len(report.erring_together)
    if report.shortfall:
        yield f"How independent are the judges? {report.shortfall}"
    elif report.worth is not None:
        yield f"By its misses, the panel is worth {report.worth:.1f} independent judges."
    if together or (report.pairs and not report.shortfall):
        yield f"Erring together beyond chance: {together} of {counted(len(report.pairs), 'pair')}."


def _draw_pairs(page: Page, together: Sequence[JudgePair]) -> None:
    if together:
        rows = (
            (*pair.judges, _overlap(pair.misses), _overlap(pair.false_alarms))
            for pair in together[:MOST_PAIRS]
        )
        page.table(("judge", "and", "both miss", "both alarm"), rows, text_columns=2)
        rest = " --format json has every pair." if len(together) > MOST_PAIRS else ""
        page.line(f"In brackets, what chance alone would give.{rest}")


def _overlap(overlap: ErrorOverlap | None) -> str:
    return f"{overlap.both:.0%} ({overlap.by_chance:.0%})" if overlap and overlap.beyond_chance else "-"


def _draw_choice(page: Page, choice: PanelChoice | None) -> None:
    if not choice:
        page.line(
            "No panel is suggested. That takes two judges on the same items, one of them better than a coin, "
            f"and at least {FEWEST_OF_EACH} good and {FEWEST_OF_EACH} bad items in each half of the data."
        )
        return

    def row(panel: ScoredPanel) -> tuple[str, ...]:
        roles = {"suggested": choice.suggested, "present": choice.present}
        return (
            ", ".join(role for role, holder in roles.items() if holder == panel),
            ", ".join(panel.judges),
            f"{panel.cost:.3g}",
            rate_in_words(panel.caught),
            rate_in_words(panel.false_alarms),
        )

    page.heading(f"Panels, chosen on {choice.chosen_on:,} items and scored on {choice.scored_on:,} others")
    panels = dict.fromkeys(filter(None, (*choice.frontier, choice.present)))
    cost = "price" if choice.priced else "calls"
    page.table(("", "judges", cost, "bad stopped", "good stopped"), map(row, panels), text_columns=2)
    price = " A price is for 1,000 items, at {:,} tokens in and {:,} out.".format(*TYPICAL_CALL)
    page.line(
        "A panel stops an item unless all its judges pass it. The suggestion is the cheapest that comes "
        f"close to the widest gap between bad and good items stopped.{price if choice.priced else ''}"
    )
