import pytest

PAPER = """
# Methods

We compare the baseline (Run 1) with a deeper net (Run 2), at a learning rate of 0.0003.

# Results

| Model | Accuracy (%) | Loss |
|---|---|---|
| Baseline | 71.3 | 0.412 |
| Deeper net | 78.9 | 0.355 |
"""
RUNS = {
    "out/run_1/final.json": '{"accuracy": 0.71304, "loss": 0.41178, "note": null}',
    "out/run_2/final.json": '{"accuracy": 0.78861, "loss": 0.35521, "diverged": NaN}',
}


@pytest.fixture
def trace(check):
    return lambda text, files: check(text, "--results", "out", files=files)


def outcomes(ran):
    return [item["outcome"] for item in ran.json["items"]]


@pytest.mark.parametrize(
    "files",
    [
        RUNS,
        {"out/a.csv": "model,accuracy,loss\nbaseline,71.304,0.41178\ndeeper net,78.861,0.35521\n"},
        {"out/a.CSV": "\ufeffScores\r\n\r\nmodel;acc;loss\r\nbase;71,3;0,412\r\ndeep;78,9;0,355\r\n"},
        {"out/a.tsv": "accuracy\tloss\n71.3%\t0.412 ± 0.01\n78.9%\t0.355 ± 0.01\n"},
        {"out/a.jsonl": '{"run": "a", "acc": 0.713, "loss": 0.412}\n\n{"acc": 0.789, "loss": 0.355}'},
        {"out/train.log": "step 90 acc=0.713 loss: 4.1178e-01\nstep 99 acc=0.789, loss: 0.35521.\n"},
        {
            "out/baseline.json": '{"accuracy": [0.70, 0.726], "loss": [0.4, 0.424]}',
            "out/b_seed0.json": '{"accuracy": 0.78, "loss": 0.35}',
            "out/b_seed1.json": '{"accuracy": 0.798, "loss": 0.36}',
        },
    ],
    ids=["json", "csv", "spreadsheet", "tsv", "jsonl", "log", "means over seeds"],
)
def test_each_value_is_traced_to_its_file(trace, files):
    ran = trace(PAPER, files)
    assert (ran.status, outcomes(ran)) == (0, ["pass", "pass"])
    assert next(iter(files)) in ran.json["items"][0]["findings"][0]["message"]


def test_a_value_in_no_file_goes_to_review_beside_the_recorded_one(trace):
    ran = trace(PAPER.replace("0.355", "0.335"), RUNS)
    assert outcomes(ran) == ["pass", "review"]
    assert "0.335 is not in the results; they have loss = 0.35521" in ran.out


def test_a_row_from_another_run_than_the_one_named_goes_to_review(trace):
    files = {**RUNS, "out/run_3/final.json": RUNS["out/run_2/final.json"]}
    ran = trace(PAPER, files | {"out/run_2/final.json": '{"accuracy": 0.69, "loss": 0.52}'})
    assert outcomes(ran) == ["pass", "review"]
    message = ran.json["items"][1]["findings"][0]["message"]
    assert "run_3" in message
    assert "run_2" in message


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The deeper net reaches a loss of 0.355.", ["pass"]),
        ("The deeper net reaches a loss of 0.301.", ["review"]),
        ("The deeper net reduces the loss by 31%.", ["review"]),
        ("The deeper net reduces the loss by 13.8%.", []),
        ("The loss is lowest with a weight decay of 0.015 and PyTorch 2.1, as Table 3.2 shows.", []),
        ("The loss improves at 0.0003.", []),
        ("The deeper net scores 7.6 points above the baseline.", []),
        ("The deeper net scores 12.6 points above the baseline.", ["review"]),
        ("Its accuracy is 1.11× that of the baseline.", []),
        ("Its accuracy is 1.31× that of the baseline.", ["review"]),
        ("Accuracy is best with a mixing ratio of 0.25, at 50% sparsity, and with 224 × 224 inputs.", []),
        ("It converges with a loss of 0.301.", ["review"]),
        ("The loss was averaged over 8.1M tokens.", []),
        ("No run reached 99.9% accuracy.", []),
    ],
)
def test_results_in_prose_are_traced_and_settings_are_not(trace, sentence, expected):
    assert outcomes(trace(f"{PAPER}\n{sentence}", RUNS))[2:] == expected


SEEDS = [
    (model, data, seed, mean + shift)
    for model, data, mean in [
        ("resnet", "cifar10", 0.912),
        ("resnet", "cifar100", 0.705),
        ("densenet", "cifar10", 0.934),
        ("densenet", "cifar100", 0.748),
    ]
    for seed, shift in enumerate((-0.004, 0.004))
]


@pytest.mark.parametrize(
    "files",
    [
        {f"out/{m}/{d}/seed_{s}/metrics.json": f'{{"acc": {acc}}}' for m, d, s, acc in SEEDS},
        {f"out/{m}-{s}-{d}.json": f'{{"acc": {acc}}}' for m, d, s, acc in SEEDS},
        {"out/all.log": "\n".join(f"model={m} data={d} seed={s} acc={acc}" for m, d, s, acc in SEEDS)},
    ],
    ids=["folders", "file names", "one log"],
)
def test_seeds_are_averaged_apart_from_other_numbers_in_a_name(trace, files):
    paper = "| Model | CIFAR-10 | CIFAR-100 |\n|-|-|-|\n| ResNet | 91.2 | 70.5 |\n| DenseNet | 93.4 | 74.8 |"
    assert outcomes(trace(paper, files)) == ["pass", "pass"]


@pytest.mark.parametrize(
    "table",
    [
        "| Data set | Train | Test |\n|-|-|-|\n| News | 50,000 | 10,000 |",
        "| Name | Value |\n|-|-|\n| Momentum | 0.4 |\n| Weight decay | 0.0005 |",
    ],
)
def test_a_table_of_the_setup_needs_no_backing(trace, table):
    assert outcomes(trace(f"{PAPER}\n{table}", RUNS)) == ["pass", "pass"]


def test_minutes_in_a_table_are_traced_to_seconds(trace):
    ran = trace(
        "| Model | Time (min) |\n|-|-|\n| Run 1: small | 2.05 |", {"out/run_1.json": '{"time": 123.1}'}
    )
    assert outcomes(ran) == ["pass"]


def test_a_table_with_no_backing_at_all_is_one_item(trace):
    ran = trace(PAPER, {"out/other.json": '{"size": 12}'})
    assert outcomes(ran) == ["review"]
    assert "4 of the table's 4 values" in ran.out


def test_a_broken_file_stays_unchecked_and_the_rest_are_read(trace):
    ran = trace(PAPER, RUNS | {"out/cut.json": '{\n"loss": 0.', "out/deep.json": "[" * 100_000})
    assert ran.status != 0
    assert outcomes(ran) == ["pass", "pass", "unchecked", "unchecked"]
    assert "cut.json:2" in ran.out
    assert "deep.json" in ran.out


@pytest.mark.parametrize(
    ("files", "problem"),
    [({}, "no such folder"), ({"out/a.png": "x"}, "no numbers"), ({"out/a.json": "{1"}, "a.json:1")],
)
def test_results_that_cannot_be_used_stop_the_run(trace, files, problem):
    ran = trace(PAPER, files)
    assert ran.status == 2
    assert problem in ran.err
