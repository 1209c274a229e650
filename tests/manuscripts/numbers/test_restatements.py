import pytest
from support.scans import codes_in, table

PAPER = (
    "# Abstract\n\nOur large model reaches a recall of 64.0 on the speech task.\n\n# Results\n\n"
    + table(
        "Model | Recall | OR (95% CI)",
        "Baseline | 60.2 | 1.00 (0.81-1.23)",
        "Sparse | 64.0 | 1.52 (1.10-2.10)",
    )
    + "\n"
)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("Sparse has a recall of 64.9.", "cell"),
        ("On the speech task, our large model reaches a recall of 63.1, above all others.", "headline"),
        ("The odds were higher (OR 1.62, 95% CI 1.10 to 2.10).", "estimate"),
    ],
)
def test_the_body_must_give_a_result_as_its_table_does(body, code):
    assert codes_in(PAPER + body) == [code]


@pytest.mark.parametrize(
    "body",
    [
        "Sparse has a recall of 64.0.",
        "Sparse has a recall of about 64.5.",
        "Without pruning, Sparse has a recall of 63.1.",
        "On the music task, our small model has a recall of 63.1.",
        "Sparse raises recall by 3.8.",
        "The odds were higher (OR 1.5, 95% CI 1.1 to 2.1).",
    ],
)
def test_another_result_is_not_held_against_the_table(body):
    assert codes_in(PAPER + body) == []
