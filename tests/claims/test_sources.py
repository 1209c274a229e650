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


@pytest.mark.parametrize(
    ("output", "suspected"),
    [
        ('{"total_cents": 2999, "note": "paid by card last week"}', False),
        ('```python\nprint("all of it adds up", 2999)\n```\nIt takes 30 days.', False),
        ('```json\n{"answer": {"text": "It takes 90 days."}}\n```', True),
    ],
)
def test_only_the_prose_of_an_output_is_held_against_its_source(check, output, suspected):
    ran = check({"id": "a", "output": output, "source": "Returns are accepted within 30 days."})
    assert (ran.items["a"]["outcome"] == "review") is suspected
