import pytest
from support.scans import codes_in, found_in, table

from demur.core.evidence import ProbeResult


@pytest.mark.parametrize(
    "form",
    [
        "We randomised {} patients (110 to drug, 102 to placebo).",
        "In all, {} adults were randomly assigned to the drug (n = 110) or to placebo (n = 102).",
        "A total of {} children underwent randomization, with 110 assigned to rest and 102 to exercise.",
        "The {} rats were divided into sham (n = 70), low dose (n = 70) and high dose (n = 72).",
        "We tested {} students (110 women, 102 men).",
        "There were {} patients, 110 (52%) males and 102 (48%) females.",
    ],
)
def test_groups_that_add_up_are_confirmed_and_others_are_flagged(form):
    assert [found.result for found in found_in(form.format(212), "group-sizes")] == [ProbeResult.CONFIRMS]
    assert codes_in(form.format(202), "group-sizes") == codes_in(form.format(222), "group-sizes") == ["sum"]


@pytest.mark.parametrize(
    "text",
    [
        "We tested 215 students (110 women, 102 men, 3 non-binary).",
        "We tested 215 students (110 women, 102 men). Three did not give their gender.",
        "We tested 120 students (110 women, 12 left-handed).",
        "Of 230 patients, 212 were randomised (110 to drug, 102 to placebo).",
        "We randomised 220 patients and analysed those on drug (n = 110) and placebo (n = 102).",
        "We randomised 212 patients to drug (n = 110) or placebo (n = 102), and scanned some (n = 20).",
        "We randomised 212 patients in 12 centres to 100 mg or 120 mg.",
        "We assigned 24 mice to two groups (n = 12 per group) and to sham (n = 10).",
    ],
)
def test_counts_that_need_not_add_up_are_left_alone(text):
    assert codes_in(text) == []


@pytest.mark.parametrize(("total", "codes"), [(212, []), (202, ["sum"]), (215, [])])
def test_the_groups_of_a_table_may_not_exceed_its_total(total, codes):
    header = f"Trait | Total (n = {total}) | Drug (n = 110) | Placebo (n = 102)"
    assert codes_in(table(header, "Age | 51.0 | 50.2 | 51.9")) == codes


@pytest.mark.parametrize(
    ("methods", "codes"),
    [
        ("We randomised 212 patients.", ["restated"]),
        ("In all, 212 patients were randomised.", ["restated"]),
        ("We enrolled 212 patients.", []),
        ("We randomised 240 patients. Later we randomised 212 patients again.", []),
    ],
)
def test_the_abstract_gives_the_number_that_the_body_randomised(methods, codes):
    assert codes_in(f"# Abstract\n\nWe randomised 240 patients.\n\n# Methods\n\n{methods}") == codes
