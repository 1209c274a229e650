import json
import os
import sys
import time
from pathlib import Path

import pytest
from support.runs import calls, findings, run, user

from demur.core.items import Work


def results(check, output="", **fields):
    work = Work(**{"id": "item", "output": output, **fields})
    return [found.result for found in findings(work, f"[[check]]\n{check}")]


def script(code, settings="", work=None):
    Path("script.py").write_text(f"import json, os, subprocess, sys, time\n{code}")
    config = f"[[check]]\nrun = {json.dumps([sys.executable, 'script.py'])}\n{settings}"
    [found] = findings(work or Work("item"), config, probe="run")
    return found


@pytest.mark.parametrize(
    ("check", "holds", "breaks"),
    [
        ('contains = "total"', "the total", "the Total"),
        ('contains = ["a", "b"]', "b a", "a"),
        ('not_contains = "TODO"', "done", "TODO"),
        ("regex = '^(?!draft)\\w+$'", "final", "draft"),
        ("not_regex = ['\\d{16}']", "ends in 4242", "4242" * 4),
        ("max_words = 2", "one\ntwo", "one two three"),
        ("min_words = 2", "one two", "one"),
        ("max_chars = 0", "", "a"),
        ("min_chars = 1", "a", None),
        ('schema = {type = "object", required = ["a"]}', '{"a": 1}', "{}"),
        ('schema = \'{"type": "number"}\'', "1", "NaN"),
        ("schema = {}", "[]", "[" * 5000),
        ('schema = {format = "date"}', '"2024-02-29"', '"2023-02-29"'),
        ('schema = {pattern = "^(a+)+$"}', '"aa"', f'"{"a" * 60}b"'),
    ],
)
def test_a_shape_check_refutes_but_never_confirms(check, holds, breaks):
    assert results(check, holds) == ["unknown"]
    assert results(check, breaks) == ["refutes"]


def test_a_check_can_read_the_diff():
    assert results('field = "diff"\nnot_contains = "print("', "fine", diff="+print(1)") == ["refutes"]


@pytest.mark.parametrize(
    ("classes", "covered"),
    [('"sql/*"', True), ('["a", "sql/[x]"]', True), ('"sql"', False), ('"SQL/*"', True)],
)
def test_class_is_a_name_or_a_glob(classes, covered):
    assert bool(results(f"class = {classes}\nmin_chars = 1", item_class="sql/[x]")) is covered


def test_a_schema_file_may_refer_to_its_neighbours():
    Path("schemas").mkdir()
    Path("schemas/order.json").write_bytes(
        b'\xef\xbb\xbf{"properties": {"total": {"$ref": "money.json"}}}\r\n'
    )
    Path("schemas/money.json").write_text('{"minimum": 0}')
    [found] = findings(Work("item", output='{"total": -1}'), '[[check]]\nschema = "schemas/order.json"')
    assert found.result == "refutes"
    assert "/total" in found.message


def test_a_runaway_search_is_stopped_and_goes_to_review(monkeypatch):
    monkeypatch.setattr("demur.checks.form.SEARCH_SECONDS", 0.05)
    assert results("not_regex = '^(a|aa)+$'", "a" * 80 + "b") == ["suspects"]


def test_a_file_is_sought_by_the_items_id_and_never_outside_its_folder():
    Path("out").mkdir()
    Path("out/a.txt").touch()
    outcomes = [results('file_exists = "out/{id}.txt"', id=name) for name in ("a", "b", "../out/a")]
    assert outcomes == [["unknown"], ["refutes"], ["suspects"]]


def test_a_command_confirms_or_refutes_by_its_exit_status():
    assert script("pass").result == "confirms"
    found = script("print('2 of 3 failed'); print('bye'); sys.exit(4)")
    assert found.result == "refutes"
    assert found.message.endswith("status 4: 2 of 3 failed")


def test_a_command_gets_the_item_as_data():
    work = run(user("$(touch made)"), calls("look", at="it"), id="; touch made")
    script(
        "json.dump([json.load(sys.stdin), os.environ['DEMUR_ID'], sys.argv], open('seen', 'w'))", work=work
    )
    item, item_id, arguments = json.loads(Path("seen").read_text())
    assert (item["id"], item_id, arguments) == (work.id, work.id, ["script.py"])
    assert item["messages"][1]["tool_calls"][0]["function"] == {"name": "look", "arguments": '{"at": "it"}'}
    assert not {"rationale", "votes", "truth"} & set(item)
    assert not Path("made").exists()


def test_a_command_that_reads_nothing_and_prints_much_gives_one_short_line():
    found = script("print('x' * 20_000_000); sys.exit(1)", work=Work("item", output="y" * 1_000_000))
    assert found.result == "refutes"
    assert len(found.message) < 300


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")
def test_the_time_limit_ends_the_commands_children_too():
    os.mkfifo("held")
    held = os.open("held", os.O_RDONLY | os.O_NONBLOCK)
    code = """
pipe = open("held", "w")
subprocess.Popen(["sleep", "60"], stdout=pipe)
print(1, file=pipe, flush=True)
time.sleep(60)
"""
    assert script(code, "timeout = 1.5").result == "suspects"
    time.sleep(0.1)
    # The pipe ends only when no process holds it open.
    assert (os.read(held, 9), os.read(held, 9)) == (b"1\n", b"")
    os.close(held)


def test_a_command_that_cannot_start_goes_to_review():
    Path("broken").write_text("#!/no/such/interpreter\n")
    Path("broken").chmod(0o755)
    assert results('run = "./broken"') == ["suspects"]


def test_keys_reach_neither_the_command_nor_the_finding(monkeypatch):
    for name in "OPENAI_API_KEY", "MY_JUDGE", "MY_SETTING":
        monkeypatch.setenv(name, f"value-of-{name}")
    judge = '[[judge]]\nname = "a"\nmodel = "gpt-5"\napi_key_env = "MY_JUDGE"'
    code = "sys.exit(str([v for v in os.environ.values() if v.startswith('value-')]) + ' value-of-MY_JUDGE')"
    assert script(code, judge).message.endswith("['value-of-MY_SETTING'] [MY_JUDGE]")


def test_a_program_is_not_run_on_an_item_of_the_wrong_shape():
    assert results('contains = "a"\nrun = ["touch", "made"]', "b") == ["refutes"]
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("return work.output == 'a'", "confirms"),
        ("return False, 'too low'", "refutes"),
        ("assert work.output == 'b'", "refutes"),
        ("print('noise')", "unknown"),
        ("return 'looks wrong'", "suspects"),
        ("return 1", "suspects"),
        ("raise SystemExit(0)", "suspects"),
        ("return 1 / 0", "suspects"),
    ],
)
def test_a_function_confirms_refutes_or_says_nothing(body, result, capfd):
    Path("mine.py").write_text(f"print('noise')\ndef check(work):\n    {body}\n")
    assert results('python = "mine.py:check"', "a") == [result]
    assert capfd.readouterr().out == ""


def test_checks_without_a_name_are_told_apart():
    config = '[[check]]\ncontains = "a"\n[[check]]\ncontains = "b"\nupstream = "spec"'
    found = findings(Work("item", output=""), config)
    assert [(each.probe, each.upstream) for each in found] == [("contains", ()), ("contains-2", ("spec",))]
