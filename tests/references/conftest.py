import json
import os
from pathlib import Path
from urllib.parse import unquote_plus

import pytest
from support.loopback import Answer, serving

from demur.outbound import pacing
from demur.outbound.spending import LocalMeter

ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"></feed>'


@pytest.fixture(autouse=True)
def paces(monkeypatch):
    """Nothing waits for its turn, but the pace asked for is kept: a list of (lane, seconds)."""
    asked = []
    monkeypatch.setattr(LocalMeter, "book", lambda _, name, interval: asked.append((name, interval)) or 0)
    monkeypatch.setattr(pacing, "FIRST_BACKOFF_SECONDS", 0)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return asked


@pytest.fixture
def check(demur):
    """Checks BibTeX entries, given as dicts of fields, or references in free text; gives their items."""

    def run(references, *options):
        if isinstance(references[0], str):
            path = Path("references.txt")
            text = "\n".join(f"[{number}] {line}" for number, line in enumerate(references, 1))
        else:
            path = Path("references.bib")
            text = "\n".join(_bibtex(f"r{number}", **fields) for number, fields in enumerate(references))
        path.write_text(text, encoding="utf-8")
        run.ran = demur("check", path, "--format", "json", *options)
        assert run.ran.status != 2, run.ran.err
        return [item | {"said": item["findings"][0]["message"]} for item in run.ran.json["items"]]

    return run


def _bibtex(key, kind=None, **fields):
    kind = kind or (
        "inproceedings" if fields.get("booktitle") else "article" if fields.get("journal") else "misc"
    )
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value is not None)
    return f"@{kind}{{{key},\n{body}}}\n"


@pytest.fixture
def registry():
    """Writes records, each (title, "Family, Given; ...", year, venue, other CSL fields), as a registry."""

    def write(records, covers=(), name="registry.jsonl"):
        lines = [
            {
                "id": f"record-{number}",
                "title": title,
                "author": [
                    dict(zip(("family", "given"), one.split(", "), strict=False)) for one in names.split("; ")
                ],
                "issued": {"date-parts": [[year]]},
                "container-title": venue,
                **(more[0] if more else {}),
            }
            for number, (title, names, year, venue, *more) in enumerate(records)
        ]
        Path(name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        Path("coverage.json").write_text(
            json.dumps([{"venue": venue, "year": year} for venue, year in covers])
        )
        return "--registry", name

    return write


class Services:
    """All six services on one loopback server. Each knows nothing until `answers` says otherwise."""

    def __init__(self, server):
        self.server, self.answers = server, {}
        self.consent = ("--consent", server.url.removeprefix("http://"))
        server.script = self._answer
        names = ("crossref", "doi", "datacite", "arxiv", "openalex", "dblp")
        urls = "".join(f'{name} = "{server.url}/{name}"\n' for name in names)
        Path("demur.toml").write_text(
            f'[registries]\nmailto = "editor@example.org"\n[registries.urls]\n{urls}'
        )

    def asked(self, part=""):
        return [path for request in self.server.received if part in (path := unquote_plus(request.path))]

    def _answer(self, request):
        path = unquote_plus(request.path)
        for part, answer in self.answers.items():
            if part in path:
                return answer(path) if callable(answer) else answer
        if path.startswith("/doi/doiRA/"):
            dois = path.removeprefix("/doi/doiRA/").split(",")
            return Answer([{"DOI": doi, "status": "DOI does not exist"} for doi in dois])
        empty = {
            "/crossref/works?": {"message": {"items": []}},
            "/datacite/dois?": {"data": []},
            "/arxiv/": ATOM,
            "/openalex/works?": {"results": []},
            "/dblp/": {"results": {"bindings": []}},
        }
        return next(
            (Answer(body) for start, body in empty.items() if path.startswith(start)), Answer("", 404)
        )


@pytest.fixture
def services():
    with serving(None) as server:
        yield Services(server)
