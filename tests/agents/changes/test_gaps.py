"""An ignored file is blamed only for a failure that speaks of it."""

import pytest

from demur.agents.changes.gaps import on_ignored_files

IGNORED = ["venv", "src/shop.egg-info", "src/shop/_fast.cpython-311.so", "rates.csv"]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("No module named 'shop._fast'", ["src/shop/_fast.cpython-311.so"]),
        ("No such file or directory: 'rates.csv'", ["rates.csv"]),
        ("cannot import name 'halve' from 'shop' (src/shop/__init__.py)", []),
        ("cannot import name 'a' from 'b' (/home/me/shop/venv/lib/b.py)", []),
        ("assert 'rates.csv' == 'rates.tsv'", []),
    ],
)
def test_only_a_missing_file_is_named(message, named):
    gap = on_ignored_files([message], [], IGNORED)
    assert [path for path in IGNORED if gap and f"need {path}," in gap.problem] == named
