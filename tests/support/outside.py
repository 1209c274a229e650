"""What the tests need from outside the project: public data and real services."""

import os
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = PROJECT / "examples"
DATA = Path(os.environ.get("DEMUR_DATA", PROJECT.parent / "shared" / "data"))


def public_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is absent; set DEMUR_DATA to its parent folder")
    return DATA / name


def unavailable(what):
    """A missing service skips on a laptop and fails in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available; .ci/run sets it up")


def service(variable):
    """The address in DEMUR_TEST_LLAMA_URL or DEMUR_TEST_POSTGRES_URL."""
    return os.environ.get(variable) or unavailable(f"the service in {variable}")
