import asyncio
import socket
import time
from datetime import date
from pathlib import Path

import pytest
from support.loopback import Answer, serving

from demur.config.loading import load_config
from demur.manuscripts.readers import read_manuscript
from demur.outbound import Outbound, http
from demur.outbound.consent import Consent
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
        check_references(
            manuscript,
            config,
            Outbound(consent),
            today=date(2026, 1, 1),
            cache=Path(),
            read_bibtex=read_manuscript,
        )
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


ADAM = {"title": "Adam: A Method for Stochastic Optimization", "author": "Kingma, D.", "year": 2014}
ADAM_ID = {"eprint": "1412.6980", "archiveprefix": "arXiv"}


def in_datacite(doi, title, author, year):
    work = {"doi": doi, "titles": [{"title": title}], "creators": [{"name": author}], "publicationYear": year}
    return {"attributes": work}


def test_an_empty_feed_from_arxiv_faults_no_paper_and_is_not_kept(check, services, registry):
    offline = registry([(ADAM["title"], "Kingma, Diederik", 2014, "ICLR")])
    services.answers = {"/datacite": Answer("", 503), "/doiRA": Answer("", 503)}
    cited = ADAM | ADAM_ID | {"title": "Adam: A Method for Stochastic Optimizing Things"}
    assert "not registered" not in str(check([cited], *offline, *services.consent))

    listed = in_datacite("10.48550/arxiv.1412.6980", *ADAM.values())
    services.answers = {"/datacite": Answer({"data": [listed]})}
    assert check([ADAM | ADAM_ID], *services.consent)[0]["status"] == "verified"
    assert len(services.asked("id_list")) == 2


@pytest.mark.parametrize("down", ["/datacite", "/doiRA"])
def test_an_arxiv_id_is_absent_once_a_second_service_agrees(check, services, down):
    services.answers[down] = Answer("", 503)
    assert check([ADAM_ID], *services.consent)[0]["status"] == "not_found"


def test_while_arxiv_limits_requests_ids_are_verified_elsewhere_and_titles_wait(check, services):
    listed = in_datacite("10.48550/arxiv.1412.6980", *ADAM.values())
    services.answers = {"/arxiv/": Answer("Rate exceeded.", 429), "/datacite": Answer({"data": [listed]})}
    titles = [CITED | {"title": f"Synthetic study {n}", "journal": "arXiv preprint"} for n in range(6)]
    items = check([ADAM | ADAM_ID, *titles], *services.consent)
    assert [item["status"] for item in items] == ["verified"] + ["unchecked"] * 6
    assert len(services.asked("/arxiv/api")) <= 6


def test_a_doi_that_doi_org_cannot_place_spoils_no_other(check, services):
    states = [
        {"DOI": "10.1234/odd", "status": "Unknown"},
        {"DOI": "10.1234/no", "status": "DOI does not exist"},
    ]
    services.answers = {"/doiRA": Answer(states), "/api/handles": Answer({"responseCode": 2}, 500)}
    items = check([{"doi": state["DOI"]} for state in states], *services.consent)
    assert [item["status"] for item in items] == ["unchecked", "not_found"]


def test_one_odd_record_spoils_no_other_and_is_not_absent(check, services):
    good = in_datacite(DOI["doi"], CITED["title"], "Writer, Example", 2020)
    registered = [{"DOI": "10.1234/odd", "RA": "DataCite"}]
    odd = {"attributes": {"doi": "10.1234/odd", "titles": None}}
    services.answers = {"/datacite": Answer({"data": [odd, good]}), "/doiRA": Answer(registered)}
    items = check([CITED | DOI, {"doi": "10.1234/odd"}], *services.consent)
    assert [item["status"] for item in items] == ["verified", "unchecked"]
    assert "DataCite (its answer could not be read)" in items[1]["said"]


def test_a_lost_connection_is_tried_again(check, services):
    replies = iter([Answer("{", headers={"content-length": "99", "connection": "close"})])
    services.answers["/crossref"] = lambda _: next(replies, FOUND)
    assert check([CITED], *services.consent)[0]["status"] == "verified"


def test_a_bot_check_at_dblp_is_no_absence(check, services):
    services.answers["/dblp"] = Answer("<html>Are you a robot?</html>", headers={"content-type": "text/html"})
    (item,) = check([CITED], *services.consent)
    assert (item["status"], "bot check" in item["said"]) == ("unchecked", True)


def test_openalex_gets_the_words_of_a_title_as_they_are_spelt(check, services):
    check([CITED | {"title": "PM2.5, β-Amyloid AND Alzheimer’s Disease."}], *services.consent)
    assert services.asked("title.search:pm2.5 β amyloid and alzheimer's disease&")


@pytest.mark.parametrize(("host", "status"), [("agency.test", "verified"), ("intranet", "unchecked")])
def test_a_redirect_from_doi_org_goes_through_the_proxy(check, services, monkeypatch, host, status):
    resolve = socket.getaddrinfo

    def loopback_only(name, *more, **named):
        if name != "127.0.0.1":
            raise socket.gaierror
        return resolve(name, *more, **named)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    services.answers = {"/doiRA": REGISTERED, "/doi/10.": Answer("", 302, {"Location": f"http://{host}/w"})}
    with serving(lambda request: Answer(WORK)) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert check([DOI], *services.consent)[0]["status"] == status
    assert len(proxy.received) == (status == "verified")


def test_consent_that_was_given_is_not_asked_for_in_a_note(check, services):
    check([CITED], *services.consent)
    assert "consent to Crossref" not in check.ran.out
    assert "could say nothing of retractions" in check.ran.out


def test_good_excuses_a_difference_only_while_the_record_says_the_same(check, demur, registry):
    def outcome(year, name):
        held = registry([(CITED["title"], "Writer, Example", year, "Examples")], name=name)
        return check([CITED], *held)[0]["outcome"]

    assert outcome(2010, "one.jsonl") == "reject"
    demur("review", "decide", "r0", "good")
    assert (outcome(2010, "another.jsonl"), outcome(2001, "third.jsonl")) == ("pass", "reject")
