import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.manuscripts.tiers import Sampling

BIB = "\n".join(f"@misc{{k{at}, title={{Placeholder work {at}}}, year=2020}}" for at in range(45))
BACKGROUND = "\n\n".join(f"Others have looked at this too [@k{at}]." for at in range(1, 42))


@pytest.fixture
def tiers(check):
    def run(text, *options, name="paper.md", config=""):
        paper = f"---\nbibliography: refs.bib\n---\n\n# Background\n\n{BACKGROUND}\n\n{text}"
        ran = check(paper, *options, name=name, files={"refs.bib": BIB, "demur.toml": config})
        assert ran.status != 2, ran.err
        run.id = ran.json["run"]
        return {key: item for key, item in ran.items.items() if item["kind"] == "reference"}

    return run


def keys_in(tier, items):
    return {key for key, item in items.items() if item["tier"] == tier}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("# Abstract\n\nSleep matters [@k0].", "headline"),
        ("# Conclusion\n\nSleep matters [@k0].", "headline"),
        ("Some 40% of adults sleep badly [@k0].", "numerical"),
        ("Noise causes poor sleep [@k0].", "causal"),
        ("# Methods\n\nSleep was scored using a standard manual [@k0].", "methods-critical"),
        ("This finding has been contradicted [@k0].", "disputed"),
    ],
)
def test_each_kind_of_high_impact_shows_its_reason(tiers, text, reason):
    items = tiers(text)
    assert keys_in("HIGH-IMPACT", items) == {"k0"}
    assert [shown.split(":")[0] for shown in items["k0"]["tier_reasons"]] == [reason]


def test_a_year_or_a_table_number_is_no_numerical_claim(tiers):
    assert keys_in("HIGH-IMPACT", tiers("Table 2 lists GPT-4 studies from 2019 onwards [@k0].")) == set()


def test_users_mark_claims_by_key_or_by_words(tiers):
    items = tiers("Naps are pleasant [@k0].", "--disputed", "naps are  PLEASANT", "--methods-critical", "k1")
    assert items["k0"]["tier_reasons"] == ["disputed: marked by the user"]
    assert items["k1"]["tier_reasons"] == ["methods-critical: marked by the user"]


def test_a_mark_that_fits_nothing_is_noted(check):
    assert "'k99' fits no citation key" in check("It rose, z = 2.20, p = .028.", "--disputed", "k99").out


def test_a_tenth_of_the_rest_is_drawn_by_seed(tiers):
    first, again, other = (keys_in("RANDOM", tiers("", "--seed", seed)) for seed in (1, 1, 2))
    assert len(first) == len(other) == 5
    assert first == again != other


def test_the_sample_can_be_tuned(tiers):
    assert (
        len(keys_in("RANDOM", tiers("", config="[manuscript]\nsample_share = 0.5\nsample_most = 30"))) == 21
    )


@pytest.mark.parametrize("by_run", [False, True])
def test_the_final_gate_finds_new_and_changed_claims(tiers, by_run):
    tiers("Naps are pleasant [@k0].", name="old.md")
    since = tiers.id if by_run else "old.md"
    items = tiers("Naps are dull [@k0]. Tea is warm [@k42]. Noise causes harm [@k43].", "--since", since)
    assert keys_in("NEW-CHANGED", items) == {"k0", "k42"}
    assert keys_in("HIGH-IMPACT", items) == {"k43"}
    assert (len(keys_in("CONTROL", items)), keys_in("RANDOM", items)) == (5, set())


def test_renumbering_a_list_changes_no_claim(check):
    one, two = (
        "Example Group. Naps at noon. Example Reports, 2020.",
        "Other Group. Tea at four. Example Reports, 2021.",
    )
    old = f"Naps are pleasant [1].\n\n# References\n\n[1] {one}\n"
    new = f"Tea is warm [1]. Naps are pleasant [2].\n\n# References\n\n[1] {two}\n\n[2] {one}\n"
    items = check(new, "--since", "old.md", files={"old.md": old}).json["items"]
    assert [item["tier"] for item in items] == ["NEW-CHANGED", "CONTROL"]


def test_an_unknown_earlier_version_stops_the_run(check):
    ran = check("It rose, z = 2.20, p = .028.", "--since", "nothing")
    assert ran.status == 2
    assert "neither a file nor a run" in ran.err


@given(st.integers(0, 300), st.integers())
def test_the_sample_is_a_tenth_rounded_up_from_three_to_ten(remainder, seed):
    keys = [str(at) for at in range(remainder)]
    drawn = Sampling(0.1, 3, 10, seed).draw({key: key for key in keys})
    assert len(drawn) == (remainder if remainder < 3 else min(10, max(3, math.ceil(remainder / 10))))
    assert drawn == Sampling(0.1, 3, 10, seed).draw({key: key for key in keys[::-1]})


def test_the_final_gate_draws_afresh_unless_a_seed_is_given(tiers):
    first = keys_in("RANDOM", tiers("", name="old.md"))
    draws = [
        keys_in("CONTROL", tiers("", "--since", "old.md", *seed)) for seed in [(), (), *[("--seed", 0)] * 2]
    ]
    assert len({frozenset(keys) for keys in (first, *draws)}) == 4
    assert draws[2] == draws[3]
