"""Real works, cited as people cite them and as they miscite them, against a small registry."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.core.subjects import ReferenceStatus
from demur.references.matching.records import Answer, Record
from demur.references.matching.venues import identify, same_venue
from demur.references.matching.verdicts import decide

TEN = [f"{letter * 4}son, {letter}." for letter in "ABCDEFGHIJ"]
MANY = {"title": "A Synthetic Work of Many Hands", "year": 2016}
SOON = "A Synthetic Preprint of This Year"
THIS_YEAR = datetime.now(UTC).year
RECORDS = [
    (MANY["title"], "; ".join(TEN), 2016, "CVPR"),
    (SOON, "Ba, Jimmy; Kiros, Jamie", THIS_YEAR, "arXiv"),
    (
        "Deep Residual Learning for Image Recognition",
        "He, Kaiming; Zhang, Xiangyu; Ren, Shaoqing; Sun, Jian",
        2016,
        "CVPR",
        {"DOI": "10.1109/cvpr.2016.90"},
    ),
    ("Adam: A Method for Stochastic Optimization", "Kingma, Diederik P.; Ba, Jimmy", 2015, "ICLR"),
    ("Visualizing Data using t-SNE", "Maaten, Laurens van der; Hinton, Geoffrey", 2008, "JMLR"),
    ("On Random Graphs I", "Erdős, Paul; Rényi, Alfréd", 1959, "Publicationes Mathematicae Debrecen"),
    ("All You Need is DAG", "Keidar, Idit; Kokoris-Kogias, Eleftherios; Naor, Oded", 2021, "PODC"),
    ("Deep learning", "Rusk, Nicole", 2016, "Nature Methods"),
    ("Deep learning", "LeCun, Yann; Bengio, Yoshua; Hinton, Geoffrey", 2015, "Nature"),
    (
        "emcee: The MCMC Hammer",
        "Foreman-Mackey, Daniel; Hogg, David W.; Lang, Dustin; Goodman, Jonathan",
        2013,
        "Publications of the Astronomical Society of the Pacific",
        {"volume": "125", "page": "306-312", "DOI": "10.1086/670067"},
    ),
    (
        "Layer Normalization",
        "Ba, Jimmy Lei; Kiros, Jamie Ryan",
        2016,
        "arXiv",
        {"DOI": "10.48550/arXiv.1607.06450"},
    ),
    ("Clean Air Act Amendments of 1990", "Writer, Example", 1991, "Example Law Review"),
    ("Finding “meaning” in psychology", "Molden, Daniel C.; Dweck, Carol S.", 2006, "American Psychologist"),
    ("Are we done? A second look at the benchmarks", "Writer, Example", 2016, "CVPR"),
]
RESNET = {
    "title": "Deep residual learning for image recognition",
    "author": "He, Kaiming and Zhang, Xiangyu and Ren, Shaoqing and Sun, Jian",
    "booktitle": "Proceedings of the IEEE Conference on Computer Vision and Pattern Recognition",
    "year": 2016,
}
ADAM = {
    "title": "Adam: A Method for Stochastic Optimization",
    "author": "Kingma, D. P. and Ba, J.",
    "year": 2015,
}
LAYERS = {"title": "Layer Normalization", "author": "Jimmy Ba and Jamie Kiros", "year": 2016}
UNHEARD = {"title": "A Plainly Synthetic Study of Nothing", "author": "Writer, Example", "year": 2016}

CASES = {
    "as recorded": (RESNET, "pass"),
    "initials": (RESNET | {"author": "K. He and X. Zhang and S. Ren and J. Sun"}, "pass"),
    "family name first": (
        RESNET | {"author": "He Kaiming and Zhang Xiangyu and Ren Shaoqing and Sun Jian"},
        "pass",
    ),
    "and others": (RESNET | {"author": "He, Kaiming and others"}, "pass"),
    "et. al.": (RESNET | {"author": "Kaiming He et. al."}, "pass"),
    "a group among the authors": (RESNET | {"author": "He, K. and {The Example Collaboration}"}, "pass"),
    "a DOI as a link": (RESNET | {"doi": "https://doi.org/10.1109/CVPR.2016.90"}, "pass"),
    "a series for a venue": (RESNET | {"booktitle": "Lecture Notes in Computer Science"}, "pass"),
    "a typing slip": (RESNET | {"title": "Deep Residual Learning for Image Recogntion"}, "pass"),
    "its preprint": (ADAM | {"journal": "arXiv preprint arXiv:1412.6980", "year": 2014}, "pass"),
    "British spelling": (ADAM | {"title": "Adam: a method for stochastic optimisation"}, "pass"),
    "a DOI alone": ({"doi": "10.1086/670067"}, "pass"),
    "a versioned arXiv DOI": (LAYERS | {"doi": "10.48550/arXiv.1607.06450v1"}, "pass"),
    "no subtitle": ({"title": "emcee", "author": "Foreman-Mackey, D. and others", "year": 2013}, "pass"),
    "a particle": (
        {"title": "Visualizing data using t-SNE", "author": "van der Maaten, L. and Hinton, G."},
        "pass",
    ),
    "LaTeX accents": (
        {"title": "On random graphs {I}", "author": r"Erd{\H o}s, P. and R{\'e}nyi, A."},
        "pass",
    ),
    "short common words": ({"title": "All You Need is {DAG}", "author": "Keidar, I. and others"}, "pass"),
    "a shared title": (
        {"title": "Deep learning", "author": "LeCun, Y. and others", "journal": "Nature"},
        "pass",
    ),
    "query syntax": (ADAM | {"title": 'Adam - "A" Method (for) Stochastic* Optimization'}, "pass"),
    "other authors": (RESNET | {"author": "Writer, Example and Reader, Sample"}, "reject"),
    "another year": (RESNET | {"year": 2019}, "reject"),
    "another venue, held whole": (RESNET | {"booktitle": "ICLR", "year": 2015}, "reject"),
    "another work's DOI": (RESNET | {"doi": "10.1086/670067"}, "reject"),
    "another work's arXiv id": (RESNET | {"eprint": "1607.06450", "archiveprefix": "arXiv"}, "reject"),
    "a DOI under another title": (UNHEARD | {"doi": "10.1086/670067"}, "reject"),
    "one word changed": (RESNET | {"title": "Deep Residual Learning for Video Recognition"}, "review"),
    "one letter that matters": (ADAM | {"title": "Adam: A Method for Astochastic Optimization"}, "review"),
    "authors left out": (RESNET | {"author": "He, Kaiming and Sun, Jian"}, "review"),
    "an author added": (ADAM | {"author": "Kingma, D. and Ba, J. and Writer, Example"}, "review"),
    "another first author": (ADAM | {"author": "Ba, J. and Kingma, D."}, "review"),
    "other given names": (ADAM | {"author": "Kingma, Example and Ba, Sample"}, "review"),
    "an unknown venue": (RESNET | {"booktitle": "Symposium on Synthetic Examples"}, "review"),
    "another DOI": (RESNET | {"doi": "10.1109/cvpr.2016.999999"}, "review"),
    "a DOI foreign to the venue": (ADAM | {"booktitle": "ICLR", "doi": "10.99999/synthetic"}, "review"),
    "a preprint as published": (LAYERS | {"booktitle": "CVPR"}, "review"),
    "the future": (UNHEARD | {"year": 2099}, "review"),
    "the future, for a known preprint": (LAYERS | {"title": SOON, "year": THIS_YEAR + 2}, "review"),
    "a year with no meeting": (UNHEARD | {"booktitle": "ICCV", "year": 2016}, "review"),
    "a volume printed after its meeting": (
        UNHEARD | {"booktitle": "ECCV", "year": 2017, "volume": 9},
        "unchecked",
    ),
    "commas between authors": (UNHEARD | {"author": "Example Writer, Sample Reader, Third Person"}, "review"),
    "commas in a body's name": (
        UNHEARD | {"author": "{Example Agency, Second Division, Third Office}"},
        "unchecked",
    ),
    "a group in place of a few people": (RESNET | {"author": "{Example Research Group}"}, "review"),
    "the group that the title names": (ADAM | {"author": "{Adam Development Team}"}, "pass"),
    "nobody in place of the authors": (RESNET | {"author": "Anonymous"}, "reject"),
    "a numbered placeholder": (UNHEARD | {"author": "Author1 and Author2"}, "review"),
    "DBLP's numbers after names": (ADAM | {"author": "Diederik P. Kingma and Jimmy Ba 0001"}, "pass"),
    "a stranger first in a long list": (MANY | {"author": " and ".join(["Writer, E.", *TEN[1:]])}, "review"),
    "a stranger last in a long list": (MANY | {"author": " and ".join([*TEN[:-1], "Writer, E."])}, "pass"),
    "the ACM's own number": (RESNET | {"doi": "10.5555/3295222.3295349"}, "pass"),
    "another DOI under its prefix": (RESNET | {"doi": "10.5555/synthetic"}, "review"),
    "an impossible arXiv id": (UNHEARD | {"doi": "10.48550/arXiv.1613.00001"}, "review"),
    "a year against its arXiv id": (UNHEARD | {"doi": "10.48550/arXiv.2101.00001"}, "review"),
    "a year against its DOI": (
        UNHEARD | {"booktitle": "ACL", "doi": "10.18653/v1/2021.acl-long.0"},
        "review",
    ),
    "a template's author": (UNHEARD | {"author": "Jane Doe"}, "review"),
    "absent inside coverage": (
        UNHEARD | {"booktitle": "Proc. IEEE Conf. Comput. Vis. Pattern Recognit."},
        "review",
    ),
    "absent in another year": (UNHEARD | {"booktitle": "CVPR", "year": 2017}, "unchecked"),
    "absent from a workshop": (UNHEARD | {"booktitle": "CVPR Workshops"}, "unchecked"),
    "perhaps published since": (LAYERS | {"journal": "Journal of Synthetic Examples"}, "unchecked"),
    "perhaps a journal version": (
        ADAM | {"journal": "Journal of Synthetic Examples", "year": 2018},
        "unchecked",
    ),
    "a book of a paper's title": (
        {"kind": "book", "title": "Deep Learning", "author": "Goodfellow, Ian and others", "year": 2016},
        "unchecked",
    ),
    "a statute": (
        {"title": "Clean Air Act Amendments of 1990", "author": "{US Congress}", "note": "42 U.S.C. 7401"},
        "unchecked",
    ),
}
FREE_TEXT = [
    "He K, Zhang X, Ren S, Sun J. Deep residual learning for image recog- nition. CVPR. 2016:770-8.",
    "K. He et. al., “Deep residual learning for image recognition,” in Proc. CVPR, 2016, pp. 770–778.",
    "Kingma, D. P., & Ba, J. (2015). Adam: A method for stochastic optimization, ICLR 2015, 1-15.",
    "D. Molden and C. Dweck, “Finding “meaning” in psychology,” Am. Psychol., vol. 61, pp. 192–203, 2006.",
    "Foreman-Mackey, D., Hogg, D. W., Lang, D., & Goodman, J. 2013, PASP, 125, 306",
    "Foreman-Mackey et al. (2013). emcee: The MCMC Hammer. PASP.",
    "He, K., zhang, x., Ren, S. & Sun, J. Deep residual learning for image recognition. In CVPR (2016).",
    "He, K. et al. (2017). Deep residual learning for image recognition. In Proceedings of CVPR 29. IEEE.",
    "HE K. ZHANG X. 等. Deep residual learning for image recognition[C]//CVPR. 2016: 770-778.",
]
MISCITED_TEXT = [
    "He, K. et al. (2013). Deep residual learning for image recognition. CVPR. doi:10.1109/CVPR.2016.90",
    "He, K. et al. (2016). Deep residual learning for image recognition. COLT, doi: 10.1109/CVPR.2016.90",
    "He, K., & Sun, J. (2016). Deep residual learning for image recognition. CVPR.",
    "Writer et al. (2016). Deep residual learning for image recognition. CVPR.",
    "Writer E. Are we done? A second glance at the benchmarks. In: CVPR; 2016.",
]


@pytest.fixture
def offline(registry):
    return registry(RECORDS, covers=[("CVPR", 2016), ("ICLR", 2015)])


def test_each_way_of_citing_has_its_outcome(check, offline):
    items = check([fields for fields, _ in CASES.values()], *offline)
    outcomes = {name: item["outcome"] for name, item in zip(CASES, items, strict=True)}
    assert outcomes == {name: outcome for name, (_, outcome) in CASES.items()}
    assert not any("fabricat" in item["said"] for item in items)


def test_free_text_is_matched_wherever_its_title_ends(check, offline):
    assert [item["status"] for item in check(FREE_TEXT, *offline)] == ["verified"] * len(FREE_TEXT)


def test_leniency_towards_free_text_hides_no_fault(check, offline):
    assert [item["status"] for item in check(MISCITED_TEXT, *offline)] == ["mismatch"] * len(MISCITED_TEXT)


def test_miscited_absent_and_unknown_are_kept_apart(check, offline):
    items = check([RESNET | {"year": 2019}, UNHEARD | {"booktitle": "CVPR"}, UNHEARD], *offline)
    assert [item["status"] for item in items] == ["mismatch", "not_found", "unchecked"]
    assert "Not found in registry.jsonl" in items[1]["said"]


def test_a_mismatch_shows_both_values_and_the_source(check, offline):
    (item,) = check([RESNET | {"author": "Writer, Example"}], *offline)
    (row,) = [row for row in item["comparison"] if not row["agrees"]]
    assert (row["field"], row["cited"]) == ("authors", "Writer, Example")
    assert row["found"].startswith("He, Kaiming; Zhang, Xiangyu")
    assert row["found"] not in item["said"]
    assert (item["record"]["source"], item["record"]["id"]) == ("registry.jsonl", "record-2")


def test_a_harmless_difference_passes_with_a_note(check, offline):
    (item,) = check([ADAM | {"journal": "arXiv preprint", "year": 2014}], *offline)
    assert item["outcome"] == "pass"
    assert "it has been published" in item["said"]


@pytest.mark.parametrize(
    ("cited", "recorded", "same"),
    [
        ("NIPS", "Advances in Neural Information Processing Systems 30", True),
        ("Proc. Natl. Acad. Sci. U.S.A.", "Proceedings of the National Academy of Sciences", True),
        ("N Engl J Med", "New England Journal of Medicine", True),
        ("MNRAS", "Monthly Notices of the Royal Astronomical Society", True),
        ("A&A", "Astronomy & Astrophysics", True),
        ("Computer Vision–ECCV 2020: 16th European Conference, Glasgow", "ECCV (1)", True),
        ("Science (New York, N.Y.)", "Science", True),
        ("Nature", "Nature Communications", False),
        ("Machine Learning", "International Conference on Machine Learning", False),
        ("International Conference on Machine Learning and Applications", "ICML", False),
        ("International Journal of Computer Vision", "International Conference on Computer Vision", False),
        ("International Conference on Multimodal Learning", "ICML", False),
        ("NAACL", "Annual Meeting of the Association for Computational Linguistics", False),
    ],
)
def test_venue_names(cited, recorded, same):
    assert same_venue(cited, (recorded,)) is same


@pytest.mark.parametrize("cited", ["AAAI Spring Symposium", "AAAI/ACM Conference on AI, Ethics, and Society"])
def test_a_sponsors_other_meetings_are_outside_its_coverage(cited):
    assert identify("AAAI-20", [("AAAI",)]) == [("AAAI",)]
    assert identify(cited, [("AAAI",)]) == []


TEXT = st.text(max_size=40)
REFERENCES = st.builds(
    Reference,
    key=st.just("r"),
    text=TEXT,
    location=st.just(Location("x")),
    title=st.none() | TEXT,
    authors=st.lists(TEXT, max_size=3).map(tuple),
    year=st.none() | st.integers(1900, 2025),
    venue=st.none() | TEXT,
    structured=st.booleans(),
)


@given(REFERENCES)
def test_a_failed_look_up_is_never_absence_or_a_pass(reference):
    answers = [Answer("one", should_hold=True), Answer("other", failure="HTTP 429")]
    assert decide(reference, answers, 2026).status is ReferenceStatus.UNCHECKED


@given(REFERENCES)
def test_a_record_never_contradicts_its_own_citation(reference):
    fields = (reference.title, reference.year, reference.venue)
    titles, years, venues = (tuple(filter(None, [field])) for field in fields)
    record = Record("one", "1", titles, reference.authors, years=years, venues=venues)
    assert decide(reference, [Answer("one", (record,))], 2026).status in (
        ReferenceStatus.VERIFIED,
        ReferenceStatus.UNCHECKED,
    )


def test_a_title_without_its_subtitle_is_found_among_many_that_open_alike(check, registry):
    alike = [(f"Simple Example {number}", "Reader, Sample", 2016, "CVPR") for number in range(40)]
    offline = registry([*alike, ("SIMPLE: Synthetic Work on Nothing", "Writer, Example", 2016, "CVPR")])
    (item,) = check([UNHEARD | {"title": "SIMPLE"}], *offline)
    assert item["status"] == "verified"
