"""A test in any spelling is recomputed, or is said to be unread."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.scans import alarms_in, found_in, scanned

from demur.core.evidence import ProbeResult, Weight


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        ("t(28) = 2,20, p = {}", "0,036", "0,36"),
        ("t(28) = 2,20, p = {}", ",036", ",36"),
        ("t(28) = 2,205; p={}", "0,036", "0,36"),
        ("t(28) = -2,20, p < {}", "0,05", "0,001"),
        ("t(28) = 2,20, p = {}", ".036", ".36"),
        ("t(28) = 2.20, p = {}", "0,036", "0,36"),
        ("t(27,4) = 2,20, p = {}", "0,036", "0,36"),
        ("F(1,62) = 4,89, p = {}", "0,031", "0,31"),
        ("F(1,66; 92,74) = 4,53, p = {}", "0,019", "0,19"),
        ("F = 4,89, df = 1,62, p = {}", "0,031", "0,31"),
        ("r(38) = ,41, p = {}", ",009", ",09"),
        ("t(28) = 2,20, d = 0,41, p = {}", "0,036", "0,36"),
        ("t(88) = 5.40, p = 5.6 × 10 −{}", "7", "3"),
        ("t(88) = 5.40, p = 5.6*10^-{}", "7", "3"),
        ("t(28) ¼ 2.20, p ¼ {}", ".036", ".36"),
        ("Welch's t(27.4) = 2.20, p = {}", ".036", ".36"),
        ("tWelch(27.4) = 2.20, p = {}", ".036", ".36"),
        ("ρ(38) = .41, p = {}", ".009", ".30"),
        ("r_s(38) = .41, p = {}", ".009", ".30"),
        ("Spearman's rho = .41, n = 40, p = {}", ".009", ".30"),
        ("rs = .41, p = {}, N = 40.", ".009", ".30"),
    ],
)
def test_a_right_p_is_confirmed_and_a_wrong_one_is_flagged(form, right, wrong):
    (confirmed,), (flagged,) = (found_in(f"They differed, {form.format(p)}") for p in (right, wrong))
    assert confirmed.result is ProbeResult.CONFIRMS
    assert flagged.speaks_against


@pytest.mark.parametrize(
    "result",
    [
        "(\ufffd [1, 58] = 0.68, \ufffd = .16)",
        "(\ufffd2(2) = 0.68, p = .16)",
        "(F(1, 58) \ufffd 0.68, p \ufffd .16)",
        "(F(1, 58) = 0.68, p \ue02d .16)",
        "(F(1, 58) = 0.68, (cid:31) = .16)",
        "( (1, 58) = 0.68, = .16)",
        "(F(1, 58) 5 0.68, p 5 .16)",
        "(F(1, 58) 0.68, p .16)",
        "(t(28) = \ufffd2.20, p = .16)",
        "(t(88) = 5.40, p = 5.6 \ufffd 10\ufffd7)",
        "(t(88) = 5.40, p = 5.6 × 107)",
        "(t(88) = 1 2.40, p < .001)",
        "(t(88) = 2.40, p = ..16)",
        "(t(88) = 2..40, p = .16)",
        "(z \ufffd 0.68, p \ufffd .16)",
        "(t(28) = 1.20, which is small and has p = .01)",
    ],
)
def test_a_test_that_cannot_be_read_keeps_the_paper_from_passing(check, result):
    ran = check(f"It rose, z = 2.20, p = .028.\n\nThere was no effect {result}.")
    assert ran.status != 0
    assert [(item["outcome"], item["location"]["line"]) for item in ran.json["items"]] == [
        ("pass", 1),
        ("unchecked", 3),
    ]
    assert (ran.json["counts"]["statistics_seen"], ran.json["counts"]["statistics_checked"]) == (2, 1)


def test_many_unreadable_tests_are_one_finding_about_the_reading():
    (part,) = scanned(
        "\n\n".join(f"None (\ufffd(1, {df}) = 0.68, \ufffd = .16)." for df in range(9, 29))
    ).unread
    assert part.problem.startswith("20 test results")


@pytest.mark.parametrize(
    "text",
    [
        "As Roe (2010) found, 45 patients differed (p < .05).",
        "The main effect held, F(1, 58) = 9.68.",
        "Both held, Fs(1, 58) > 9.68, ps < .01.",
        "The size was large (\ufffd = .16).",
        "We tested (1) = equal and (2) = unequal groups.",
        "It held, t(28) = 2.20, which is small and has p = .036.",
    ],
)
def test_other_brackets_and_symbols_are_not_taken_for_a_damaged_test(text):
    assert scanned(text).unread == []


@pytest.mark.parametrize(
    "text",
    [
        "It held, F(1.66, 92.74) = 4.534, p = 0.019.",
        "By Welch's test it held, t(3) = 4.00, p = .017.",
        "The TOST showed equivalence, t(288.61) = -2.26, p = 0.012.",
        "They were related, ρ(10) = .60, p = .043.",
    ],
)
def test_rounded_degrees_of_freedom_and_declared_methods_are_allowed_for(text):
    assert [found.result for found in found_in(text)] == [ProbeResult.CONFIRMS]


@given(st.floats(1.01, 5), st.floats(2, 200), st.floats(0.1, 12), st.integers(1, 2), st.integers(2, 4))
def test_a_result_that_was_rounded_only_for_print_is_never_flagged(first, second, value, places, p_places):
    p = f"{stats.f.sf(value, first, second):.{p_places}f}"
    result = (
        f"F({first:.{places}f}, {second:.{places}f}) = {value:.2f}, p {f'= {p}' if float(p) else '< .01'}"
    )
    assert alarms_in(f"It held, {result}.") == []


@pytest.mark.parametrize(
    ("text", "result", "weight"),
    [
        ("It rose, t(40) = 2.923, p = .005.", ProbeResult.REFUTES, Weight.MINOR),
        ("It did not, t(40) = 0.20, p = .08.", ProbeResult.REFUTES, Weight.MODERATE),
        ("It rose, t(40) = 1.20, p = .01.", ProbeResult.REFUTES, Weight.MAJOR),
        ("It rose in adjusted means, t(40) = 1.20, p = .01.", ProbeResult.REFUTES, Weight.MAJOR),
        ("We used Holm's method. It rose, t(40) = 1.20, p = .01.", ProbeResult.REFUTES, Weight.MAJOR),
        ("We used Holm's method. It rose, t(40) = 2.90, p = .03.", ProbeResult.SUSPECTS, Weight.MINOR),
        ("We used Holm's method. It did not, t(40) = 2.50, p = .10.", ProbeResult.SUSPECTS, Weight.MODERATE),
    ],
)
def test_a_finding_is_graded_by_what_it_changes(text, result, weight):
    assert [(found.result, found.weight) for found in alarms_in(text)] == [(result, weight)]
