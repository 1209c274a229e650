import asyncio
import socket
import time
from datetime import date
from pathlib import Path

import pytest
from support.loopback import Answer

from demur.config.loading import load_config
from demur.manuscripts.readers import read_manuscript
from demur.outbound import http
from demur.outbound.consent import Consent
from demur.outbound.lanes import Outbound
from demur.references.checking import check_references

CITED = {
    "title": "A Synthetic Study: Of Nothing",
    "author": "Writer, E.",
    "journal": "Examples",
    "year": 2020,
}
DOI = {"doi": "10.1234/study"}
WORK = {
    "DOI": DOI["doi"],
    "title": ["A Synthetic Study"],
    "subtitle": ["Of <i>Nothing</i>"],
    "author": [{"family": "Writer", "given": "Example"}],
    "container-title": ["Examples"],
    "issued": {"date-parts": [[2020]]},
    "deposited": {"date-parts": [[2024]]},
    "abstract": "<jats:p>Nothing was found.</jats:p>",
}
FOUND = Answer({"message": {"items": [WORK]}})
IN_OPENALEX = {"id": "W1", "type": "article", "publication_year": 2020, "is_retracted": False, **DOI}
IN_OPENALEX |= {"title": CITED["title"], "authorships": [{"raw_author_name": "Example Writer"}]}
REGISTERED = Answer([{"DOI": DOI["doi"], "RA": "Crossref"}])


def run_flow(consent):
    manuscript, config = read_manuscript(Path("references.bib")), load_config().registries
    return asyncio.run(
        check_references(manuscript, config, Outbound(consent), today=date(2026, 1, 1), cache=Path())
    )


def test_without_consent_not_even_a_name_is_looked_up(check, monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))
    (item,) = check([CITED | DOI | {"url": "https://pages.test/study"}])
    assert item["status"] == "unchecked"
    assert "--consent api.crossref.org" in " ".join(check.ran.err.split())


def test_one_question_covers_the_services_and_one_the_cited_urls(check):
    check([CITED | {"url": f"https://{host}.test/"} for host in ("one", "two")])
    asked = []
    run_flow(Consent(ask=asked.append))
    assert [destination.content for destination in asked] == ["reference details", "cited URLs"]


def test_a_dry_run_shows_the_requests_and_sends_none(check, demur, services, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "synthetic-key")
    check([CITED | DOI])
    ran = demur("check", "references.bib", "--dry-run", "--format", "json", *services.consent)
    assert "filter=doi:10.1234/study" in ran.out
    assert "synthetic-key" not in ran.out
    assert not services.asked()


def test_the_subtitle_is_joined_and_the_year_is_that_of_issue(check, services):
    services.answers["/crossref"] = FOUND
    (item,) = check([CITED | DOI], *services.consent)
    assert [row["note"] for row in item["comparison"]] == [""] * 5
    assert item["findings"][0]["message"].endswith("No retraction found in Crossref.")
    assert "mailto:editor@example.org" in services.server.received[0].headers["User-Agent"]
    assert run_flow(Consent(services.consent[1:])).sources == {"r0": ("text/plain", b"Nothing was found.")}


def test_dois_are_batched_and_each_answer_is_cached(check, services):
    cited = [{"doi": f"10.1234/{number}"} for number in range(46)]
    check(cited[:45], *services.consent)
    assert len(services.asked("/crossref/works?filter")) == 3
    services.server.received.clear()
    check(cited, *services.consent)
    assert services.asked()
    assert all("10.1234/45" in path and "10.1234/44" not in path for path in services.asked())


def test_retry_after_is_obeyed(check, services):
    replies, times = iter([Answer("", 429, {"Retry-After": "0.3"})]), []
    services.answers["/crossref"] = lambda _: times.append(time.monotonic()) or next(replies, FOUND)
    assert check([CITED], *services.consent)[0]["status"] == "verified"
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    "failure",
    [
        Answer("", 400),
        Answer("", 503),
        Answer("", 429, {"Retry-After": "86400"}),
        Answer({"error": "no list here"}),
        Answer({"message": {"items": [{"title": {"odd": "shape"}}]}}),
        Answer("", 302, {"Location": "https://elsewhere.test/"}),
        lambda _: time.sleep(0.5) or FOUND,
    ],
)
def test_a_failure_is_neither_absence_nor_cached(check, services, monkeypatch, failure):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.3 if callable(failure) else 30)
    services.answers["/crossref"] = failure
    (item,) = check([CITED], *services.consent)
    assert item["status"] == "unchecked"
    assert "failed at Crossref" in item["said"]
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 30)
    services.answers["/crossref"] = FOUND
    assert check([CITED], *services.consent)[0]["status"] == "verified"


def test_a_service_that_is_down_is_left_alone(check, services):
    services.answers["/crossref"] = Answer("", 403)
    check([CITED | {"title": f"Synthetic study {number}"} for number in range(10)], *services.consent)
    assert len(services.asked("/crossref")) == 2


def test_only_doi_org_can_say_that_a_doi_does_not_exist(check, services):
    services.answers["/doiRA"] = Answer("", 500)
    assert check([DOI], *services.consent)[0]["status"] == "unchecked"
    del services.answers["/doiRA"]
    assert check([DOI], *services.consent)[0]["status"] == "not_found"


def test_a_real_work_under_an_unregistered_doi_is_rejected(check, services):
    services.answers["query.bibliographic"] = FOUND
    (item,) = check([CITED | {"doi": "10.1234/other"}], *services.consent)
    assert (item["outcome"], "is not registered" in item["said"]) == ("reject", True)


def test_openalex_alone_never_faults_a_reference(check, services):
    wrong_title = Answer({"results": [IN_OPENALEX | {"title": "Something Else Entirely"}]})
    services.answers = {"/openalex": wrong_title, "/doiRA": REGISTERED}
    assert check([CITED | DOI], *services.consent)[0]["status"] == "unchecked"


def test_a_work_verified_offline_is_still_checked_for_retraction(check, services, registry, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "synthetic-key")
    services.answers["/openalex"] = Answer({"results": [IN_OPENALEX | {"is_retracted": True}]})
    offline = registry([(CITED["title"], "Writer, Example", 2020, "Examples", {"DOI": DOI["doi"]})])
    assert check([CITED], *offline, *services.consent)[0]["status"] == "retracted"
    assert services.asked("api_key=synthetic-key") == services.asked("/openalex")
    assert not any(b"synthetic-key" in path.read_bytes() for path in Path().rglob("*.db*"))


def test_books_and_laws_are_never_not_found(check, services):
    book = {"kind": "book", "title": "A Synthetic Book", "author": "Writer, E.", "year": 2020}
    items = check([book, {"title": "Data Protection Act 2018"}], *services.consent)
    assert [item["status"] for item in items] == ["unchecked", "unchecked"]
    assert not services.asked("Protection")


def test_a_title_stays_text_in_every_query(check, services):
    check([CITED | {"title": 'A" OR x, y|z', "journal": None}], *services.consent)
    assert services.asked(r'?t >= "a\" or x, y|z"')
    assert services.asked('ti:"A OR x y z"')
    assert services.asked("title.search:a or x y z&")
