"""Every recorded answer of a service, served on loopback to the real client."""

import json

import pytest
from support.loopback import Answer
from support.outside import public_data


def work(title, first_author, year, **more):
    return {"title": title, "author": f"{first_author} and others", "year": year, **more}


RESNET = work("Deep Residual Learning for Image Recognition", "He, K.", 2016, booktitle="CVPR")
RESNET_DOI = RESNET | {"doi": "10.1109/CVPR.2016.90"}
ATTENTION = work("Attention Is All You Need", "Vaswani, A.", 2017)
AT_NIPS = ATTENTION | {"booktitle": "NIPS"}
GELU = work("Gaussian Error Linear Units (GELUs)", "Hendrycks, D.", 2016, doi="10.48550/arXiv.1606.08415v1")
FIRST_GELU = GELU | {
    "title": "Bridging Nonlinearities and Stochastic Regularizers with Gaussian Error Linear Units"
}
ADAM = work("Adam: A Method for Stochastic Optimization", "Kingma, D.", 2015, booktitle="ICLR")
LANCET = work(
    "Ileal-lymphoid-nodular hyperplasia, non-specific colitis, and pervasive developmental disorder "
    "in children",
    "Wakefield, A. J.",
    1998,
    journal="Lancet",
)
LANCET_DOI = {"doi": "10.1016/S0140-6736(97)11096-0"}
MICE = work(
    "Methylphenidate exposure induces dopamine neuron loss and activation of microglia in the basal "
    "ganglia of mice",
    "Sadasivan, S.",
    2012,
    journal="PLOS One",
)
QUESTIONS = work("Natural Questions: a benchmark for question answering research", "Kwiatkowski, T.", 2019)
UNHEARD = work("A Plainly Synthetic Study of Nothing", "Writer, E.", 2024, journal="Journal of Examples")
UNHEARD_PREPRINT = UNHEARD | {"journal": "arXiv preprint"}
UNLISTABLE = {"doi": "10.1234/a,b"}


def preprint(number):
    return {"doi": f"10.48550/arXiv.{number}"}


def as_hit(body):
    """A single recorded work, as the one hit of a list."""
    if "message" in body:
        return {"message": {"items": [body["message"]]}}
    return {"data": [body["data"]]} if "data" in body else {"results": [body]}


# The file: the requests that it answers, a citation, and the status that must follow.
CASES = {
    "crossref/work.json": ("/crossref", MICE, "verified", as_hit),
    "crossref/work_conference.json": ("/crossref", RESNET_DOI | {"year": 2019}, "mismatch", as_hit),
    "crossref/work_retracted.json": ("/crossref", LANCET, "retracted", as_hit),
    "crossref/work_spaces_in_title.json": ("/crossref", QUESTIONS | {"journal": "TACL"}, "verified", as_hit),
    "crossref/batch_one_missing.json": (
        "/crossref",
        QUESTIONS | {"doi": r"10.1162/tacl\_a\_00276"},
        "verified",
    ),
    "crossref/search_true_hit_not_first.json": ("/crossref", RESNET, "verified"),
    "crossref/search_copies_first.json": ("/crossref", ATTENTION, "unchecked"),
    "crossref/search_invented_title.json": ("/crossref", UNHEARD, "not_found"),
    "crossref/search_cursor.json": (
        "/crossref",
        {"title": "Widget Mania: Using a GUI Widget Framework"},
        "verified",
    ),
    "crossref/agency.json": ("/crossref", UNHEARD, "unchecked"),
    "crossref/400_bad_parameter.json": ("/crossref", UNHEARD, "unchecked"),
    "crossref/404_bad_cursor.json": ("/crossref", UNHEARD, "unchecked"),
    "crossref/404_unknown_doi.txt": ("/crossref", UNLISTABLE, "not_found"),
    "crossref/404_datacite_doi.txt": ("/crossref", UNHEARD, "unchecked"),
    "openalex/work.json": ("/openalex", RESNET, "verified", as_hit),
    "openalex/work_retracted.json": ("/openalex", LANCET, "retracted", as_hit),
    "openalex/work_wrong_doi_and_year.json": ("/openalex", ATTENTION, "unchecked", as_hit),
    "openalex/batch.json": ("/openalex", LANCET | LANCET_DOI, "retracted"),
    "openalex/search_empty.json": ("/openalex", UNHEARD, "not_found"),
    "openalex/404.html": ("/openalex", UNHEARD, "unchecked"),
    "openalex/429.json": ("/openalex", UNHEARD, "unchecked"),
    "arxiv/one.xml": ("/arxiv/", preprint("1605.08386"), "verified"),
    "arxiv/many.xml": ("/arxiv/", ATTENTION | preprint("1706.03762"), "verified"),
    "arxiv/old_style_id.xml": ("/arxiv/", {"url": "https://arxiv.org/abs/quant-ph/0201082v1"}, "verified"),
    "arxiv/search.xml": ("/arxiv/", ATTENTION | {"journal": "arXiv preprint"}, "verified"),
    "arxiv/title_changed.xml": ("/arxiv/", FIRST_GELU, "verified"),
    "arxiv/withdrawn.xml": ("/arxiv/", preprint("2609.32356"), "retracted"),
    "arxiv/unknown_id.xml": ("/arxiv/", preprint("2101.99999"), "not_found"),
    "arxiv/search_empty.xml": ("/arxiv/", UNHEARD_PREPRINT, "not_found"),
    "arxiv/400_bad_id.xml": ("/arxiv/", preprint("2101.99999"), "unchecked"),
    "arxiv/429.txt": ("/arxiv/", UNHEARD_PREPRINT, "unchecked"),
    "datacite/batch.json": ("/datacite", GELU, "verified"),
    "datacite/doi.json": ("/datacite", GELU, "verified", as_hit),
    "datacite/404.json": ("/datacite", UNLISTABLE, "not_found"),
    "doi/agencies.json": ("/doiRA", {"doi": "10.1109/CVPR.2016.999999"}, "not_found"),
    "doi/handle.json": ("/handles", UNLISTABLE, "unchecked"),
    "doi/404_handle.json": ("/handles", UNLISTABLE, "not_found"),
    "doi/csl_datacite.json": (
        "/doi/10.",
        ATTENTION | {"doi": "10.1234/elsewhere"},
        "verified",
        lambda body: body | {"DOI": "10.1234/elsewhere"},
    ),
    "dblp/sparql_record.json": ("?name", ADAM, "verified"),
    "dblp/sparql_title.json": ("FILTER", UNHEARD, "not_found"),
    "dblp/sparql_dois.json": ("FILTER", UNHEARD, "not_found"),
    "dblp/sparql_empty.json": ("/dblp", UNHEARD, "not_found"),
    "dblp/200_bot_check.html": ("/dblp", AT_NIPS, "unchecked"),
}
# demur does not ask Semantic Scholar. Its answers stand for a mirror that speaks another protocol.
FOREIGN = ("400_bad_field", "403", "404_no_match", "404_unknown_doi", "429", "match", "search_empty")
CASES |= {f"semanticscholar/{name}.json": ("/openalex", UNHEARD, "unchecked") for name in FOREIGN}


@pytest.fixture
def recorded():
    folder = public_data("citations") / "responses"
    return {
        entry["file"]: Answer((folder / entry["file"]).read_bytes(), entry["status"], _kept(entry["headers"]))
        for entry in json.loads((folder / "index.json").read_text())
    }


def _kept(headers):
    return {name: value for name, value in headers.items() if name.startswith(("x-", "content-type"))}


def test_no_recording_is_left_out(recorded):
    assert set(recorded) == set(CASES)


@pytest.mark.parametrize("file", CASES)
def test_recorded_answer(check, services, recorded, file):
    requests, citation, status, *reshape = CASES[file]
    answer = recorded[file]
    services.answers[requests] = Answer(reshape[0](json.loads(answer.body))) if reshape else answer
    # What must come first for the request to be made at all.
    if "datacite/" in file:
        services.answers["/arxiv/"] = recorded["arxiv/429.txt"]
    if status != "not_found":
        services.answers.setdefault(
            "/doiRA", lambda path: Answer([{"DOI": path.split("/doiRA/")[1], "RA": "mEDRA"}])
        )
    services.answers.setdefault(
        "FILTER",
        recorded["dblp/sparql_title.json" if file.endswith("record.json") else "dblp/sparql_empty.json"],
    )

    (item,) = check([citation], *services.consent)
    assert services.asked(requests)
    assert item["status"] == status, item["said"]


def test_copies_do_not_hide_or_fault_the_original(check, services, recorded):
    services.answers = {
        "/crossref": recorded["crossref/search_copies_first.json"],
        "/arxiv/": recorded["arxiv/search.xml"],
    }
    (item,) = check([ATTENTION], *services.consent)
    assert (item["status"], item["record"]["source"]) == ("verified", "arXiv")


def test_earlier_versions_are_asked_for_by_number(check, services, recorded):
    services.answers = {"08415v1": recorded["arxiv/title_changed.xml"], "/arxiv/": recorded["arxiv/many.xml"]}
    assert check([FIRST_GELU], *services.consent)[0]["record"]["id"] == "1606.08415v1"


def test_crossrefs_headers_set_the_pace(check, services, recorded, paces):
    services.answers["/crossref"] = recorded["crossref/404_unknown_doi.txt"]
    check([UNLISTABLE, {"doi": "10.1234/c,d"}], *services.consent)
    assert [seconds for lane, seconds in paces if "Crossref" in lane][:2] == [1, 0.2]
