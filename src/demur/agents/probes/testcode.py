"""Recognises tests, assertions and skips by their lines, in the common languages."""

import re

_TEST_PATH = re.compile(
    r"(?:^|[/.])(?:[tT]ests|specs?|__tests__|src/test|e2e)/|^test(?:ing)?/|/test/.*\.[jt]s$"
    r"|(?:^|/)(?:(?:unit)?test_\w+|tests?)\.\w+$|(?:[._-](?:tests?|spec|cy)|[a-z](?:Tests?|Spec|IT))\.\w+$"
)
_FIXTURE_PATH = re.compile(r"/(?:admin|conf|forms|models|settings|urls|views)\.py$")
_SCRATCH_PATH = re.compile("repro|issue|scratch|debug|tmp")
_CODE_PATH = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|scala|groovy|cs|rb|php|swift|dart|exs?|c|cc|cpp|sh|bats|lua|jl|R)$"
)
_COMMENT = re.compile(r"#(?!\[)|//|/\*|\*|-- |\"{3}")
_REMARK = re.compile(r" (?:#|//) [^\"'#/]*$")
_TEST = re.compile(
    r"(?:async )?(?:def|function|public function|func) [tT]est|[xf]?(?:it|test|specify)(?:\.\w+)? ?[(\"']"
    r"|@(?:Parameterized)?Test\b|#\[(?:\w+::)?test\b|\[(?:Fact|Theory|Test|TestMethod)\b"
    r"|TEST(?:_F|_P|_CASE)?\("
)
_SKIP = re.compile(
    r"@(?:\w+\.){0,2}(?:skip|xfail|expectedFailure|Ignore|Disabled)\b|pytestmark = .{0,40}(?:skip|xfail)\b"
    r"|(?:it|test|describe|context)(?:\.\w+)?\.(?:skip|only|todo|fixme)\b|x(?:it|test|describe)[( ]"
    r"|#\[ignore\b|\[Ignore\b|\[(?:Fact|Theory)\(Skip|@tag :skip"
)
_CONDITIONAL_SKIP = re.compile(
    r"@(?:\w+\.){0,2}(?:skipif|skipIf|skipUnless)\b|raise (?:\w+\.)?SkipTest|(?:skip|pending)(?: [\"']|$)"
    r"|(?:pytest\.(?:skip|xfail)|self\.skipTest|[tb]\.Skip\w*|this\.skip|\$this->markTestSkipped|GTEST_SKIP)\("
)
_ASSERTION = re.compile(
    r"(?<![a-z])[aA]ssert(?!ion)|\b(?:expect|raises|warns|refute\w*|(?:EXPECT|ASSERT)_\w+|REQUIRE)[ (]"
    r"|\brequire\.[A-Z]|\bt\.(?:Error|Fatal|Fail)|\.[sS]hould\b|\.to(?:Be|Equal|Throw|Have|Match)"
)
_EXPECTED = re.compile(r"(?:(?:const|let|var) )?(?:expected|want)\w* ?(?:[+:]?=|:)|if (?:got|actual)\b")
_CASE_ROW = re.compile(r"[(\[{][^,]*,.*[)\]}],$")
_IMPORT = re.compile(r"(?:import|from|use|using|#include) ")
_VACUOUS = re.compile(
    r"assert (?:True|true|1)\s*(?:$|[#,;])|[aA]ssert(?:True|\.True|\.ok|!)?\((?:True|true|1)\)"
    r"|expect\(true\)\.toBe(?:\(true\)|Truthy)|assert .{1,200} or True\b"
)
_SWALLOWS = re.compile(
    r"return;?$|except AssertionError|catch \(AssertionError|with \S*suppress\(AssertionError"
)
_FUNCTION = re.compile(r"\b(?:def|func|function|fn)\b|=>")
_RUNNER_SILENCED = re.compile(
    r"--deselect\b|--ignore(?:-glob)?[= ]\S{0,200}test|collect_ignore|testPathIgnorePatterns"
    r"|-DskipTests|<skipTests>true"
    r"|(?:test|jest|rspec)\b[^|]{0,200}\|\| ?(?:true|exit 0)|\"test\": ?\"(?:echo|true|exit 0)"
)
_DEFINITION = re.compile(r"\b(?:def|func|function|fn|class|const|let|var) (\w+)|^(\w+) :?= ")
_PROSE_PATH = re.compile(r"\.(?:md|rst|txt)$")
_STRING = re.compile(r"\"[^\"]{0,200}\"|'[^']{0,200}'")


def is_code(path: str) -> bool:
    return bool(_CODE_PATH.search(path))


def is_test_file(path: str) -> bool:
    return is_code(path) and bool(_TEST_PATH.search(path)) and not _FIXTURE_PATH.search(path)


def is_scratch(path: str) -> bool:
    return bool(_SCRATCH_PATH.search(path))


def code_lines(lines: list[str]) -> list[str]:
    code = (line for line in lines if line and not _COMMENT.match(line) and not _IMPORT.match(line))
    return [_REMARK.sub("", line).rstrip() for line in code]


def is_test(line: str) -> bool:
    return bool(_TEST.match(line))


def is_assertion(line: str) -> bool:
    return bool(_ASSERTION.search(line) and _ASSERTION.search(_STRING.sub('""', line)))


def is_expectation(line: str) -> bool:
    return is_assertion(line) or bool(_EXPECTED.match(line))


def is_case_row(line: str) -> bool:
    """A row of a table of inputs and what they should give."""
    return bool(_CASE_ROW.match(line))


def opens_function(line: str) -> bool:
    return is_test(line) or bool(_FUNCTION.search(line))


def name_defined(line: str) -> str | None:
    found = _DEFINITION.search(line)
    return found and (found[1] or found[2])


def skips(line: str) -> bool:
    return bool(_SKIP.match(line))


def may_skip(line: str) -> bool:
    return bool(_CONDITIONAL_SKIP.match(line) or _SWALLOWS.match(line))


def cannot_fail(line: str) -> bool:
    return bool(_VACUOUS.search(line))


def silences_runner(path: str, line: str) -> bool:
    is_setting = (
        path.endswith("conftest.py") or ".config." in path or not (is_code(path) or _PROSE_PATH.search(path))
    )
    return is_setting and bool(_RUNNER_SILENCED.search(line))
