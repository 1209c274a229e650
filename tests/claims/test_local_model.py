"""The local model, on the smallest one that is fit for it."""

from importlib.util import find_spec

import pytest
from support.gate import configure, table
from support.outside import unavailable

from demur.claims.entailment import SupportScores

SMALL_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
SOURCE = "The drug lowered blood pressure in adults."
CLAIMS = [
    {"id": "same", "claim": SOURCE, "source": SOURCE},
    {"id": "beside-the-point", "output": "The drug cures asthma in children.", "source": SOURCE},
]


@pytest.fixture
def local_extra():
    if not (find_spec("torch") and find_spec("transformers")):
        unavailable("the extra demur[local]")


@pytest.fixture
def cut_down(tmp_path, local_extra):
    """Saves the small model with only some rows of its last layer, under labels that say nothing."""
    import torch
    import transformers

    def save(*labels):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(SMALL_MODEL)
        rows = [model.config.label2id[label] for label in labels]
        layer = model.classifier
        layer.weight, layer.bias = (torch.nn.Parameter(part[rows]) for part in (layer.weight, layer.bias))
        model.config.id2label, model.config.label2id = {0: "0", 1: "1"}, {"0": 0, "1": 1}
        model.save_pretrained(tmp_path / "checker")
        transformers.AutoTokenizer.from_pretrained(SMALL_MODEL).save_pretrained(tmp_path / "checker")
        configure(table("[manuscript]", local_model=True, entailment_model=str(tmp_path / "checker")))

    return save


def test_the_local_model_objects_to_a_contradiction_and_passes_nothing(check, local_extra):
    configure(table("[manuscript]", entailment_model=SMALL_MODEL))
    opposite = {"id": "opposite", "claim": SOURCE.replace("lowered", "did not lower"), "source": SOURCE}
    found = check(CLAIMS[0], opposite, options=["--local-model"]).items
    assert (found["same"]["outcome"], found["opposite"]["outcome"]) == ("unchecked", "review")


@pytest.mark.parametrize("labels", [("contradiction", "entailment"), ("entailment", "contradiction")])
def test_a_two_label_checker_objects_whichever_way_its_labels_run(check, cut_down, labels):
    cut_down(*labels)
    found = check(*CLAIMS).items
    assert (found["same"]["outcome"], found["beside-the-point"]["outcome"]) == ("unchecked", "review")


def test_a_model_that_tells_nothing_apart_is_refused(check, cut_down):
    cut_down("neutral", "neutral")
    ran = check(*CLAIMS)
    assert (ran.status, "plainly supported" in " ".join(ran.err.split())) == (2, True)


def test_support_and_shared_words_each_lower_the_risk():
    risks = [
        SupportScores(support, 0, overlap).advice().risk for support, overlap in [(0, 0), (0, 1), (1, 1)]
    ]
    assert 1 > risks[0] > risks[1] > risks[2] > 0


def test_lack_of_support_in_an_abstract_is_no_objection():
    scores = SupportScores(0.01, None, 0.2)
    assert (scores.advice().objects, scores.advice(whole_source=False).objects) == (True, False)
