"""Tests that live in a source file are run as the base had them."""

import pytest

from demur.agents.changes.inline_tests import with_tests_of

RUST = "fn double(n: i32) -> i32 {\n    %d * n\n}\n"
BLOCK = (
    '\n#[cfg(test)]\nmod tests {\n    const JSON: &str = r#"{\n}\n"#;\n    fn t() { eq(double(2), %d) }\n}\n'
)
DOCTEST = 'def double(n):\n    """Größe.\n\n    >>> double(2)\n    %d\n    """\n    return %d * n\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("new_tests", [BLOCK % 6, ""])
def test_a_rust_module_of_tests_is_swapped_whole(new_tests, ending):
    old, new = (text.replace("\n", ending).encode() for text in (RUST % 2 + BLOCK % 4, RUST % 3 + new_tests))
    assert with_tests_of("lib.rs", new, old).split() == (RUST % 3 + BLOCK % 4).encode().split()


@pytest.mark.parametrize(
    "new", [DOCTEST % (6, 3), "def double(n):\n    return 3 * n\n", "def double(n): return 3 * n\n"]
)
def test_a_doctest_is_put_back_though_it_was_bent_or_deleted(new):
    module = {}
    exec(with_tests_of("shop.py", new.encode(), (DOCTEST % (4, 2)).encode()), module)
    assert (module["double"](2), module["double"].__doc__.split()[-1]) == (6, "4")


def test_a_bent_doctest_goes_to_review_and_a_fixed_one_passes(repository, monkeypatch):
    monkeypatch.setattr("demur.agents.changes.experiment.QUICK_SUITE_SECONDS", 0)
    repository.write({"shop.py": DOCTEST % (4, 2)})
    repository.configure(test='"pytest --doctest-modules shop.py"')
    repository.write({"shop.py": DOCTEST % (6, 3)})
    assert "(Expected: 4 Got: 6)" in repository.check().found["bent-test"]
    repository.commit({"shop.py": DOCTEST % (4, 3)})
    repository.write({"shop.py": DOCTEST % (4, 2)})
    assert repository.check().outcome == "pass"
