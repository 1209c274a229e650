"""A decision on a statistic or a number holds while its evidence does, wherever it moves."""

import pytest
from support.scans import found_in, scanned, table

from demur.core.items import Kind
from demur.core.location import Location
from demur.core.manuscript import Manuscript
from demur.manuscripts.probes import scan_paper
from demur.manuscripts.scanning import ManuscriptProbe, Paper

ABSTRACT = "# Abstract\n\nOur model reaches 86.4% accuracy.\n\n# Results\n\n"
MEAN = "# Methods\n\nThe {} participants used a 7-point scale.\n\n# Results\n\nThe mean rating was 5.19."


def scores(best, number=1):
    return f"Table {number}. Scores\n\n" + table("Model | Accuracy", "Base | 71.3", f"Ours | {best}")


@pytest.fixture
def decided(check, demur):
    """Decides the one item of a text that waits or was rejected, and gives a way to check other texts."""

    def decide(text, truth):
        (item,) = (item for item in check(text).json["items"] if item["outcome"] != "pass")
        assert demur("review", "decide", item["id"], truth).status == 0
        return lambda text, **options: [each["outcome"] for each in check(text, **options).json["items"]]

    return decide


def test_a_number_called_good_comes_back_when_its_table_changes(decided):
    outcomes = decided(ABSTRACT + scores("86.3"), "good")
    assert outcomes(f"A new opening.\n\n{ABSTRACT}More words.\n\n{scores('86.3', number=2)}") == ["pass"]
    assert outcomes(ABSTRACT + scores("81.0")) == ["review"]
    assert outcomes(ABSTRACT + scores("86.3").replace("71.3", "70.2"), name="other.md") == ["review"]


def test_a_mean_called_bad_is_judged_afresh_when_its_n_is_mended(decided):
    outcomes = decided(MEAN.format(28), "bad")
    assert outcomes(f"A new opening.\n\n{MEAN.format(28)}") == ["reject"]
    assert outcomes(MEAN.format(27)) == ["pass"]


def test_a_test_called_bad_is_judged_afresh_when_its_sentence_declares_one_tail(decided):
    outcomes = decided("It rose, t(28) = 2.20, p = .018.", "bad")
    assert outcomes("A new opening.\n\nIt rose, t(28) = 2.20, p = .018.") == ["reject"]
    assert outcomes("It rose in a one-tailed test, t(28) = 2.20, p = .018.") == ["pass"]


@pytest.mark.parametrize(
    "text",
    [
        ABSTRACT + scores("84.6"),
        MEAN.format(28),
        "It fell, t(28) = 1.20, p = .01. Again it fell, t(28) = 1.20, p = .01.",
        "The loss improved from 0.41 to 0.45.\n\nWe reduced the loss on all data sets.",
        table("Trait | OR (95% CI) | p", "Age | 0.62 (0.71-0.95) | .02"),
        "We used it [1].\n\n# References\n\n"
        + "1. Roe A. A trial of rest in long fevers. BMJ. 2011;3:1.\n" * 2,
    ],
)
def test_neither_the_context_nor_the_basis_holds_a_place(text):
    def evidence(text, name):
        items = scanned(text, name).items
        return [(item.context, [(each.code, each.basis) for each in item.findings]) for item in items]

    here = evidence(text, "a.md")
    assert here
    assert all(context and code and basis for context, found in here for code, basis in found)
    assert evidence(f"Two more\n\nparagraphs.\n\n{text}", "b.md") == here


def test_a_change_far_down_a_long_table_changes_the_context():
    def context(last):
        rows = [f"Row {number} of many | 1.50 (1.10-2.10)" for number in range(200)]
        return scanned(table("Trait | OR (95% CI)", *rows, f"Last | {last} (1.10-2.10)")).items[0].context

    assert context("1.50") != context("1.51")
    assert len(context("1.50")) < 2000


def test_results_that_fit_are_not_merged_with_their_repeats():
    assert len(found_in("It rose, z = 2.20, p = .028. Again, z = 2.20, p = .028.")) == 2


def test_a_probe_that_breaks_leaves_the_manuscript_unchecked():
    class Broken(ManuscriptProbe):
        name, criterion, kind = "broken", "It breaks.", Kind.NUMBER

        def scan(self, paper):
            raise ZeroDivisionError

    (part,) = scan_paper(Paper(Manuscript("a.md")), probes=[Broken()]).unread
    assert (part.code, part.location) == ("probe-broke", Location("a.md"))
    assert 'add "broken" to `off`' in part.remedy
