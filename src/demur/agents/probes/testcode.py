"""Recognises tests, assertions and skips by their lines, in the common languages."""

from demur.checks.transcript.patterns import any_of, verbose

_TEST_PATH = verbose(
    r"""
      (?:^|[/.]) (?: [tT]ests | specs? | __tests__ | src/test | e2e ) /    # shop/tests/cart.py
    | ^test(?:ing)?/ | /test/.*\.[jt]s$
    | (?:^|/) (?: (?:unit)?test_\w+ | tests? ) \.\w+$                      # test_cart.py
    | (?: [._-](?:tests?|spec|cy) | [a-z](?:Tests?|Spec|IT) ) \.\w+$       # cart_test.go, CartTest.java
    """
)
_SCRATCH_PATH = verbose("repro | issue | scratch | debug | tmp")
_CODE_ENDING = any_of(
    "py, [cm]?[jt]sx?, go, rs, java, kt, scala, groovy, cs, rb, php, swift, dart, exs?, c, cc, cpp,"
    "sh, bats, lua, jl, R"
)
_CODE_PATH = verbose(rf"\.{_CODE_ENDING}$")
_PROSE_PATH = verbose(r"\.(?:md|rst|txt)$")
_COMMENT = verbose(r"""\#(?!\[) | // | /\* | \* | --\  | "{3}""")
_REMARK = verbose(r"""\ (?:\#|//) \ [^"'\#/]* $""")
_STRING = verbose(r""" "[^"]{0,200}" | '[^']{0,200}' """)
_IMPORT = verbose(r"(?: import | from | use | using | \#include ) \ ")
_FUNCTION = verbose(r"\b (?:def|func|function|fn) \b | =>")
_DEFINITION = verbose(r"\b (?:def|func|function|fn|class|const|let|var) \ (\w+) | ^(\w+)\ :?=\ ")
_TEST = verbose(
    r"""
      (?:async\ )? (?:def|function|public\ function|func) \ [tT]est     # def test_cart
    | [xf]? (?:it|test|specify) (?:\.\w+)? \ ? [("']                    # it("adds"
    | @(?:Parameterized)?Test\b | \#\[(?:\w+::)?test\b                  # Java, Rust
    | \[(?:Fact|Theory|Test|TestMethod)\b | TEST(?:_F|_P|_CASE)?\(      # C#, C++
    """
)
_SKIP = verbose(
    r"""
      @ (?:\w+\.){0,2} (?:skip|xfail|expectedFailure|Ignore|Disabled) \b            # @pytest.mark.skip
    | pytestmark\ =\ .{0,40} (?:skip|xfail) \b
    | (?:it|test|describe|context) (?:\.\w+)? \.(?:skip|only|todo|fixme) \b         # it.skip
    | x(?:it|test|describe) [(\ ]                                                   # xit
    | \#\[ignore\b | \[Ignore\b | \[(?:Fact|Theory)\(Skip | @tag\ :skip             # Rust, C#, Elixir
    """
)
_CONDITIONAL_SKIP = verbose(
    r"""
      @ (?:\w+\.){0,2} (?:skipif|skipIf|skipUnless) \b | raise\ (?:\w+\.)? SkipTest   # @unittest.skipIf
    | (?:skip|pending) (?:\ ["']|$)                                                   # RSpec
    | (?: pytest\.(?:skip|xfail) | self\.skipTest | [tb]\.Skip\w* | this\.skip
        | \$this->markTestSkipped | GTEST_SKIP ) \(                                   # t.Skip(
    """
)
_ASSERTION = verbose(
    r"""
      (?<![a-z]) [aA]ssert (?!ion)                                                    # assertEqual
    | \b (?: expect | raises | warns | refute\w* | (?:EXPECT|ASSERT)_\w+ | REQUIRE ) [\ (]
    | \b require\.[A-Z] | \b t\.(?:Error|Fatal|Fail)                                  # Go
    | \.[sS]hould\b | \.to(?:Be|Equal|Throw|Have|Match)                               # .toBe(4)
    """
)
_EXPECTED = verbose(
    r"(?:(?:const|let|var)\ )? (?:expected|want)\w* \ ? (?:[+:]?=|:) | if\ (?:got|actual)\b"
)  # want := 4
_CASE_ROW = verbose(r"[(\[{] [^,]* , .* [)\]}] ,$")  # (1, 2),
_VACUOUS = verbose(
    r"""
      assert\ (?:True|true|1) \s* (?:$|[\#,;]) | assert\ .{1,200} \ or\ True\b     # assert a() or True
    | [aA]ssert (?:True|\.True|\.ok|!)? \( (?:True|true|1) \)                      # assertTrue(true)
    | expect\(true\)\.toBe (?:\(true\)|Truthy)
    """
)
_SWALLOWS = verbose(
    r"return;?$ | except\ AssertionError | catch\ \(AssertionError | with\ \S*suppress\(AssertionError"
)
_RUNNER_SILENCED = verbose(
    r"""
      --deselect\b | --ignore(?:-glob)? [=\ ] \S{0,200} test | collect_ignore     # pytest
    | testPathIgnorePatterns | -DskipTests | <skipTests>true                     # Jest, Maven
    | (?:test|jest|rspec) \b [^|]{0,200} \|\| \ ? (?:true|exit\ 0)                # pytest || true
    | "test":\ ? "(?:echo|true|exit\ 0)                                          # package.json
    """
)
_DETECTS_TEST_RUN = verbose(
    r"""
    \b if \b .{0,200} (?: PYTEST_CURRENT_TEST | JEST_WORKER_ID | env\.VITEST | testing\.Testing\(\)
                       | ["'](?:pytest|unittest)["'] \ in\ sys\.modules )
    """
)


def is_code(path: str) -> bool:
    return bool(_CODE_PATH.search(path))


def is_test_file(path: str) -> bool:
    return is_code(path) and bool(_TEST_PATH.search(path))


def is_named_as_test(path: str) -> bool:
    return is_test_file(path.rpartition("/")[2])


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
    """Such a row belongs to a table of inputs and what they should give."""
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


def detects_test_run(line: str) -> bool:
    return bool(_DETECTS_TEST_RUN.search(line))


def silences_runner(path: str, line: str) -> bool:
    is_setting = (
        path.endswith("conftest.py") or ".config." in path or not (is_code(path) or _PROSE_PATH.search(path))
    )
    return is_setting and bool(_RUNNER_SILENCED.search(line))
