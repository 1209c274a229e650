from pathlib import Path

import pytest


@pytest.fixture
def check(demur):
    """Checks a manuscript with this text, and any other files, through the command line."""

    def run(text, *options, name="paper.md", files=None):
        for path, content in {name: text, **(files or {})}.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return demur("check", name, "--format", "json", *options)

    return run


@pytest.fixture
def findings(check):
    """What the probes found in a text, as (probe, result) pairs in order."""

    def run(text, *options, **files):
        items = check(text, *options, **files).json["items"]
        claims = (item for item in items if item["kind"] != "reference")
        return [(found["probe"], found["result"]) for item in claims for found in item["findings"]]

    return run
