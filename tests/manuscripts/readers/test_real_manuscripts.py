import json
import re
import unicodedata
from functools import cache

import pytest
from support.outside import public_data

from demur.core.location import Location
from demur.core.manuscript import Part
from demur.manuscripts.readers import read_manuscript
from demur.references.parsing.freetext import parse_reference


def letters(text):
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKC", re.sub("</?italic>", "", text or "")).lower())
    )


@cache
def samples():
    folder = public_data("manuscripts")
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return {row["path"].split("/")[0]: (row, read_manuscript(folder / row["path"])) for row in expected}


def test_every_reference_is_counted_and_every_listed_title_found():
    for name, (expected, manuscript) in samples().items():
        found = {
            letters(text) for reference in manuscript.references for text in (reference.title, reference.url)
        }
        assert len(manuscript.references) == expected["references"], name
        assert len(manuscript.references) + len(manuscript.uncited) == expected["listed"], name
        assert set(map(letters, expected["some_titles"])) <= found, name
        assert manuscript.missing == (), name


@pytest.mark.parametrize(
    "name", ["docx-attention", "docx-whale", "pdf-one-column", "pdf-two-column", "jats-plos"]
)
def test_every_entry_is_tied_to_a_sentence(name):
    _, manuscript = samples()[name]
    assert {key for sentence in manuscript.sentences for key in sentence.cites} == {
        reference.key for reference in manuscript.references
    }


def test_statistics_inside_word_equations_are_readable():
    _, manuscript = samples()["docx-attention"]
    result = re.compile(r"\b[tFr]\([\d.,]+\) [=<] -?[\d.]+, p [=<>] \.\d+")
    found = [sentence.part for sentence in manuscript.sentences for _ in result.finditer(sentence.text)]
    assert found == [Part.RESULTS] * 26


def test_text_hidden_by_a_bare_percent_sign_is_found():
    assert [hidden.location.line for hidden in samples()["ai-diffusion"][1].hidden] == [324, 644]


def test_labelled_reference_strings():
    lines = (public_data("manuscripts") / "reference-strings.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [(row, parse_reference(row["text"], "1", Location("list"))) for row in map(json.loads, lines)]
    assert sum(letters(row["title"]) == letters(read.title) for row, read in pairs) >= 0.95 * len(pairs)
    assert sum(row["year"] == read.year for row, read in pairs) >= 0.95 * len(pairs)
