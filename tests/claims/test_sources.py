import pytest

CLAIM = "Returns are accepted within 90 days."


@pytest.mark.parametrize("field", ["claim", "output"])
def test_an_empty_source_is_suspect(check, field):
    sources = {"blank": "", "spaces": " \n", "list": [""], "none-found": []}
    ran = check(*({"id": name, field: f"{CLAIM} {name}", "source": given} for name, given in sources.items()))
    found = {name: [finding["probe"] for finding in one["findings"]] for name, one in ran.items.items()}
    assert found == {name: ["empty-source"] for name in sources}
    assert ran.json["summary"]["review"] == len(sources)


def test_an_output_with_a_source_gets_the_probes_of_a_claim(check):
    ran = check({"id": "a", "output": CLAIM, "source": "Returns are accepted within 30 days."})
    assert (ran.items["a"]["outcome"], ran.items["a"]["findings"][0]["probe"]) == ("review", "source-number")
