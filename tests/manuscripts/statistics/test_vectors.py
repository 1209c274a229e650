"""Every public vector for p-values, GRIM and GRIMMER."""

import json

import pytest
from support.outside import DATA, public_data

from demur.core.evidence import ProbeResult
from demur.core.location import Location
from demur.core.manuscript import Manuscript, Sentence
from demur.manuscripts.scanning import CheckedText, Paper
from demur.manuscripts.statistics.grim import has_power, mean_is_possible, spread_is_possible
from demur.manuscripts.statistics.p_values import P_VALUE


def vectors(name):
    path = DATA / "statistics" / name
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else [None]
    return pytest.mark.parametrize("vector", rows)


@pytest.fixture(autouse=True)
def skip_without_data():
    public_data("statistics")


@vectors("p-values.jsonl")
def test_p_value(vector):
    manuscript = Manuscript("a.md", sentences=(Sentence(vector["text"], Location("a.md", 1)),))
    checked = [each for each in P_VALUE.scan(Paper(manuscript)) if isinstance(each, CheckedText)]
    if vector["expected"] == "none":
        assert checked == []
        return
    (result,) = checked
    assert result.consistency == vector["expected"]
    assert result.recomputed_p == pytest.approx(vector["p"], rel=1e-3)
    assert (result.findings[0].result is ProbeResult.CONFIRMS) == (vector["expected"] == "consistent")


@vectors("grim.jsonl")
def test_grim(vector):
    given = vector["mean"], vector["n"] * vector["items"], vector["percent"]
    assert mean_is_possible(*given) == (vector["expected"] == "consistent")
    assert has_power(*given) == vector["informative"]


@vectors("grimmer.jsonl")
def test_grimmer(vector):
    assert mean_is_possible(vector["mean"], vector["n"]) == (vector["grim"] == "consistent")
    assert spread_is_possible(vector["mean"], vector["sd"], vector["n"]) == (
        vector["expected"] == "consistent"
    )
