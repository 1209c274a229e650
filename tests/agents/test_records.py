"""Items as people save them, and bad input."""

import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.gate import configure, item, judges, start, table, votes, write_items

from demur.agents.records import read_items
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import FIELDS

ITEMS = [
    {"id": "a", "class": "x", "output": "Café, ready"},
    {"id": "b", "class": "y", "output": "Two\nlines"},
]
LINES = "".join(json.dumps(one) + "\n" for one in ITEMS)
CSV = 'id,class,output\na,x,"Café, ready"\nb,y,"Two\nlines"\n'


def contents(path, names=None):
    return [
        {"id": one.id, "class": one.item_class, "output": one.work.output}
        for one in read_items(Path(path), names)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", LINES),
        ("a.jsonl", "\ufeff\n" + LINES.replace("\n", "\r\n\r\n")),
        ("a.jsonl", LINES.replace("}\n", "}\r")),
        ("A.JSONL", LINES.replace('"id"', '"ID"').replace('"output"', '" Output"').rstrip()),
        ("a.jsonl", "\n".join(json.dumps(one, indent=2) for one in ITEMS)),
        ("a.json", LINES),
        ("a.json", json.dumps(ITEMS)),
        ("a.json", "\ufeff" + json.dumps(ITEMS, indent=2).replace("\n", "\r\n")),
        ("a.json", json.dumps({"items": ITEMS}, indent=1)),
        ("a.json", json.dumps({"version": 2, "runs": ITEMS})),
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", 'sep=;\nID;Class;Output\na;x;Café, ready\n;;\nb;y;"Two\nlines"\n'),
        ("a.csv", "Output,,\nExported today,,\n\n" + CSV + "\n,,\n"),
        ("a.tsv", 'id\tclass\toutput\na\tx\tCafé, ready\nb\ty\t"Two\nlines"\n'),
        ("export", CSV),
    ],
)
def test_every_usual_way_of_saving_gives_the_same_items(name, text):
    Path(name).write_bytes(text.encode())
    assert contents(name) == ITEMS


@pytest.mark.parametrize("text", [LINES, json.dumps(ITEMS), CSV])
def test_standard_input(demur, monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert list(demur("check", "-", "--format", "json").items) == ["a", "b"]


def test_items_under_a_manuscripts_suffix_are_still_items(demur):
    assert list(demur("check", write_items(*ITEMS, name="log.txt"), "--format", "json").items) == ["a", "b"]


def test_a_pipe_by_name_loses_no_item():
    process = start("check", "/dev/stdin", "--format", "json", stdin=-1)
    assert [one["id"] for one in json.loads(process.communicate(LINES)[0])["items"]] == ["a", "b"]


def test_users_own_field_names(demur):
    path = write_items({"Run": 7, "response": {"choices": [{"text": "Hello"}]}, "kind": "greeting"})
    Path("demur.toml").write_text(table("[fields]", id="run") + table("[[check]]", contains="Goodbye"))
    ran = demur(
        "check",
        path,
        "--field",
        "output=response.choices.0.text",
        "--field",
        "class=kind",
        "--format",
        "json",
    )

    assert (ran.items["7"]["class"], ran.status) == ("greeting", 1)
    assert "'knid'" in demur("check", path, "--field", "output=kind", "--field", "class=knid").err


def test_lists_in_csv_cells_and_lines_of_rows(demur):
    cell = json.dumps(votes("ppp")).replace('"', '""')
    Path("a.csv").write_text(f'id,output,votes,upstream\na,"x\ny","{cell}",crm; export\nb,,,\n')
    found = demur("check", "a.csv", "--format", "json").json["items"]
    assert [(one["outcome"], one["location"]["line"]) for one in found] == [("pass", 2), ("unchecked", 4)]


def test_ids_stay_distinct_across_files_and_items_need_none(demur):
    paths = [write_items(item("a"), {"output": "No id."}, name=name) for name in ("one.jsonl", "two.jsonl")]
    ids = [one["id"] for one in demur("check", *paths, "--format", "json").json["items"]]
    assert (len(set(ids)), ids[2]) == (4, "a@two.jsonl")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": "z", "output": "x"', "not valid JSON"),
        ('{"id": "z", "output": "x"} trailing', "not valid JSON"),
        ("[1]", "JSON object"),
        ('{"id": "z", "answer": "x"}', "--field output=NAME"),
        ('{"id": "a", "output": "x"}', "already used on line 1"),
        ('{"id": {}, "output": "x"}', "id must be text"),
        ('{"id": "' + "i" * 501 + '", "output": "x"}', "limit of 500"),
        ('{"votes": [{"verdict": "maybe"}]}', "pass or fail or abstain"),
        ('{"votes": [{"verdict": "pass", "confidence": 90}]}', "from 0 to 1"),
        ('{"messages": "hello"}', "must be a list"),
        ('{"messages": [{"content": "hello"}]}', "needs a role"),
        ('{"messages": [{"role": "assistant", "tool_calls": [{}]}]}', "no function name"),
        ('{"output": ' + "[" * 101 + "]" * 101 + "}", "nested more deeply"),
        ('{"output": ' + "[" * 100_000 + "}", "nested more deeply"),
        ('{"output": "caf\udce9"}', "not UTF-8"),
        ('{"output": "' + "x" * limits.ITEM_BYTES + '"}', "limit of 16 MB"),
    ],
    ids=lambda value: value[:30].encode(errors="replace").decode(),
)
def test_a_bad_item_stops_the_run_before_any_judge_is_paid(demur, judge, line, problem):
    configure(judges(judge))
    Path("runs.jsonl").write_bytes((LINES + line + "\n").encode(errors="surrogateescape"))
    ran = demur("check", "runs.jsonl")

    assert (ran.status, ran.out, judge.received) == (2, "", [])
    assert "runs.jsonl:3: " in ran.err
    assert problem in ran.err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", "", "a.jsonl: holds no items"),
        ("a.jsonl", '{"output": "x"\n' + LINES, "a.jsonl:1: not valid JSON"),
        ("a.json", '[\n{"output": "x"},\n{"output": }\n]', "a.json:3: not valid JSON"),
        ("a.json", '[\n{"output": "x"},\n', "not closed"),
        ("a.csv", "name,answer\na,b\n", "a.csv:1: found no header"),
        ("a.csv", "id,output\na,b\nc,d,e\n", "a.csv:3: 3 cells under 2 headings"),
        ("a.csv", 'id,output\na,"open\nb,c\n', "a.csv:2: not valid CSV"),
        ("a.csv", "output,Output\na,b\n", "two columns"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(demur, name, text, message):
    Path(name).write_text(text)
    ran = demur("check", name, "--exit-zero")
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_a_missing_file_or_config_is_an_error(demur):
    assert "absent.jsonl: cannot be read" in demur("check", "absent.jsonl").err
    assert (
        "absent.toml: cannot be read" in demur("check", write_items(item("a")), "--config", "absent.toml").err
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[routing]\n\npolicy = "D\n', "demur.toml:3: not valid TOML"),
        ('[routing]\npolicy = "E"\n', "demur.toml:2: routing.policy: no policy is called 'E'"),
        ("[routing]\r\npolicy = 'D'\r\naudit = 10\r\n", "demur.toml:3: routing.audit"),
        (
            '[[judge]]\nname = "a"\nmodel = "m"\n[[judge]]\nname = "b"\nmodle = "m"\n',
            ":6: judge.modle: no such",
        ),
        (
            '[[judge]]\nname = "a"\nmodel = "m"\n[[judge]]\nname = "b"\n',
            ":4: judge.model: this setting is required",
        ),
        ('[judge]\nname = "a"\n', "tables headed [[ ]]"),
        ('[fields]\nid = "key"\nanswer = "output"\n', "demur.toml:3: fields.answer: an item has no field"),
        ('[probes]\noff = []\nshadow = ["absent"]\n', "demur.toml:3: `shadow` under [probes]"),
    ],
)
def test_a_bad_config_is_named_with_its_line(demur, text, message):
    Path("demur.toml").write_bytes(text.encode())
    ran = demur("check", write_items(item("a")))
    assert (ran.status, message in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(
    ("name", "remedy"), [("runs.XLSX", "save it as CSV"), ("runs.jsonl.gz", "unpack it")]
)
def test_a_file_that_must_be_converted_says_how(demur, name, remedy):
    Path(name).write_bytes(b"\x1f\x8b")
    ran = demur("check", name)
    assert (ran.status, name in ran.err, remedy in ran.err) == (2, True, True)


names = st.sampled_from(
    [
        *FIELDS,
        "role",
        "content",
        "tool_calls",
        "function",
        "name",
        "arguments",
        "verdict",
        "confidence",
        "type",
    ]
)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["user", "assistant", "pass", "["]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=4),
    max_leaves=12,
)
fuzzing = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


def is_read_or_refused(name, data):
    Path(name).write_bytes(data)
    try:
        return all(one.id for one in read_items(Path(name), truths=True))
    except InputError as error:
        return name in str(error)


@fuzzing
@given(st.dictionaries(names, values, max_size=4))
def test_any_record_is_read_or_refused(record):
    assert is_read_or_refused("a.jsonl", json.dumps(record).encode())


@fuzzing
@given(
    st.sampled_from([LINES, CSV, json.dumps(ITEMS, indent=1)]),
    st.integers(0, 120),
    st.integers(0, 9),
    st.binary(max_size=6),
)
def test_any_damaged_file_is_read_or_refused(text, at, cut, patch):
    assert is_read_or_refused("damaged", text.encode()[:at] + patch + text.encode()[at + cut :])
