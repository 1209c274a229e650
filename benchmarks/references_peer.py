"""RefChecker's side of references.py, run by an interpreter that has it: entries in, JSON out."""

import gzip
import json
import sqlite3
import sys
import time
from contextlib import closing
from importlib.metadata import version
from pathlib import Path


def offline_checker(path):
    """Two of its steps go online. Each is given the answer that it falls back on without a network."""
    from refchecker.checkers.local_semantic_scholar import LocalNonArxivReferenceChecker
    from refchecker.utils import doi_utils

    checker = LocalNonArxivReferenceChecker(path)
    checker._downgrade_inferred_arxiv_version_mismatches = lambda entry, arxiv_id, authors, errors: errors
    doi_utils.validate_doi_resolves = lambda doi: True
    return checker


def refuse_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("RefChecker tried to use the network")


def row(record, normalize):
    authors = [f"{name.get('given', '')} {name['family']}".strip() for name in record.get("author", ())]
    arxiv = record["id"].removeprefix("arxiv:") if record["id"].startswith("arxiv:") else None
    title, year = record["title"], record["issued"]["date-parts"][0][0]
    described = (title, normalize(title), record["container-title-short"], year)
    return record["id"], *described, record.get("DOI"), arxiv, json.dumps(authors), record.get("URL")


def build(registry, path):
    from refchecker.database.local_database_updater import _ensure_common_indexes, _ensure_common_schema
    from refchecker.utils.text_utils import normalize_paper_title

    with closing(sqlite3.connect(path)) as database, gzip.open(registry) as lines:
        _ensure_common_schema(database)
        rows = (row(json.loads(line), normalize_paper_title) for line in lines)
        database.executemany("INSERT OR REPLACE INTO papers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        _ensure_common_indexes(database)
        database.commit()


def main(registry, path, listed):
    entries = json.loads(Path(listed).read_text())
    build(registry, path)
    started = time.process_time()
    checker = offline_checker(path)
    results = {key: checker.verify_reference(entry) for key, entry in entries.items()}
    seconds = time.process_time() - started

    def having(kind):
        return [key for key, (_, issues, _) in results.items() if any(kind in issue for issue in issues)]

    errors = having("error_type") + [key for key, (paper, _, _) in results.items() if paper is None]
    found = {"errors": errors, "warnings": having("warning_type")}
    json.dump(found | {"seconds": seconds, "version": version("academic-refchecker")}, sys.stdout)


if __name__ == "__main__":
    sys.addaudithook(refuse_network)  # before RefChecker is imported
    main(*sys.argv[1:])
