import pytest
from support.documents import read

from demur.core.location import Location
from demur.references.parsing.freetext import parse_reference

RESNET = "Deep residual learning for image recognition"


def parse(text):
    return parse_reference(text, "1", Location("list"))


@pytest.mark.parametrize(
    "text",
    [
        f"He, K., Zhang, X., & Sun, J. (2016). {RESNET}. Pattern Recognition, 12(3), 770–778.",
        f"He K, Zhang X, Sun J. {RESNET}. Pattern Recognition. 2016;12(3):770-778.",
        f"[4] K. He, X. Zhang, and J. Sun, “{RESNET},” Pattern Recognition, vol. 12, pp. 770–778, 2016.",
        f"He, K., Zhang, X. & Sun, J. {RESNET}. Pattern Recognition 12, 770–778 (2016).",
        f"He, K., Zhang, X., Sun, J.: {RESNET}. Pattern Recognition 12, 770–778 (2016)",
        f"K. He, X. Zhang, J. Sun, {RESNET}, Pattern Recognition 12 (2016) 770–778.",
        f"Kaiming He, Xiangyu Zhang, and Jian Sun. 2016. {RESNET}. Pattern Recognition, 12:770–778.",
        f'He, Kaiming, Xiangyu Zhang, and Jian Sun. 2016. "{RESNET}." Pattern Recognition 12 (3): 770–778.',
        f"He, K., Zhang, X. and Sun, J., 2016, June. {RESNET}. Pattern Recognition, 12, pp. 770-778.",
        f"K. He, X. Zhang, J. Sun, {RESNET}, Pattern Recognition. 12 (2016) 770–778.",
        f"K. He, X.Y Zhang, and J. Sun. {RESNET}. Pattern Recognition, 12:770–778, 2016. Also as of 2017.",
        f"He, K. (Kai)., Zhang, X., & Sun, J. (2016). {RESNET}. Pattern Recognition, 12(3), 770–778.",
        f"He, K.; Zhang, X.; Sun, J. {RESNET}. Pattern Recognition 2016, 12, 770–778.",
        f"He K., Zhang X. and Sun J. (2016) '{RESNET}', Pattern Recognition, 12(3), pp. 770–778.",
    ],
)
def test_one_work_in_many_styles(text):
    work = parse(text)
    assert [author.split(",")[0] for author in work.authors] == ["He", "Zhang", "Sun"]
    assert (work.title, work.year, work.venue) == (RESNET, 2016, "Pattern Recognition")
    assert (work.volume, work.pages) == ("12", "770-778")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("OpenAI. GPT-4 technical report. arXiv preprint arXiv:2303.08774, 2023.", "GPT-4 technical report"),
        (
            "World Health Organization. Tuberculosis report 2022. Geneva: WHO; 2022.",
            "Tuberculosis report 2022",
        ),
        ("Wickham H. Tidy Data. Journal of Statistical Software. 2014;59(1):1–23.", "Tidy Data"),
        (
            "Doe J, Roe R; ACCORD Study Group. Glucose lowering. N Engl J Med. 2008;358:25.",
            "Glucose lowering",
        ),
        (
            "Doe, J. et al. The genome of E. coli K-12. Science 277, 1453 (1997).",
            "The genome of E. coli K-12",
        ),
        (
            "Cohen, J. (1994). The earth is round (p < .05). Am Psychol, 49, 997.",
            "The earth is round (p < .05)",
        ),
        ("Doe, J. (2010). The weirdest people? Brain Sciences, 33, 61-83.", "The weirdest people?"),
        ("Taleb, Nassim, The Black Swan (New York: Random House, 2007), 12.", "The Black Swan"),
        ("Walt S van der, Colbert SC. The NumPy array. Comput Sci Eng 2011;13:22–30.", "The NumPy array"),
        (
            "Doe, J. & Roe, R. Evolving Families of Shapes. Leonardo 33, 101 (2023).",
            "Evolving Families of Shapes",
        ),
        ("Doe J (2023) Metrics, Data and Models. Leonardo 33, 103–113", "Metrics, Data and Models"),
        ("Doe, J. (2019). Bias in Procurement. Leonardo, 3, 1-9.", "Bias in Procurement"),
        ('Doe et al., "Residual Network: A Model" (ICCV 2019)', "Residual Network: A Model"),
        ("Doe, J. (2022) 'On Surveys' Response Rates', Leonardo, 3.", "On Surveys' Response Rates"),
        ("J. Doe, R. Roe, Auxiliary Task Learning. Adv. Comput. 33, 18 (2021).", "Auxiliary Task Learning"),
        ("Diabetic Kidney Disease: https://example.org/a", "Diabetic Kidney Disease"),
        ("https://example.org/a - Reliance on emotion", "Reliance on emotion"),
    ],
)
def test_titles(text, title):
    assert parse(text).title == title


@pytest.mark.parametrize(
    "text",
    [
        "Perdew, J. P., & Burke, K. 1996, Phys. Rev. Lett., 77, 3865",
        "J. P. Perdew and K. Burke, Phys. Rev. Lett. 77, 3865 (1996).",
    ],
)
def test_an_entry_with_no_title_is_given_none(text):
    work = parse(text)
    assert (work.title, work.venue, work.volume, work.pages) == (None, "Phys. Rev. Lett", "77", "3865")
    assert work.parsed


@pytest.mark.parametrize(
    ("tail", "field", "value"),
    [
        ("doi:10.1016/S0165-0173(98)00019-8.", "doi", "10.1016/S0165-0173(98)00019-8"),
        ("(https://doi.org/10.1371/journal.\npbio.1001745)", "doi", "10.1371/journal.pbio.1001745"),
        ("https://example.org/articles/10.3389/fpsyg.2020.01/full", "doi", "10.3389/fpsyg.2020.01"),
        ("arXiv:1706.03762v5", "arxiv", "1706.03762"),
        ("CoRR, abs/1706.03762", "arxiv", "1706.03762"),
        ("https://example.org/a/\nb.html. Accessed 3 May 2024.", "url", "https://example.org/a/b.html"),
    ],
)
def test_identifiers(tail, field, value):
    work = parse(f"He K. {RESNET}. 2016. {tail}")
    assert (getattr(work, field), work.year) == (value, 2016)


@pytest.mark.parametrize(
    ("imprint", "venue"),
    [
        ("in Proc. 29th Conf. Comput. Vis., 2016.", "Proc. 29th Conf. Comput. Vis"),
        ("in Proc. 2016 Conf. Comput. Vis., 2016.", "Proc. 2016 Conf. Comput. Vis"),
        ("2016a.", None),
    ],
)
def test_a_number_neither_ends_a_venue_nor_is_one(imprint, venue):
    work = parse(f"K. He, “{RESNET},” {imprint}")
    assert (work.venue, work.year) == (venue, 2016)


@pytest.mark.parametrize(
    "marked",
    [
        "Doe, J. Wright. {On Sleep}. New York: Wiley, 1999.",
        "Doe, J. {Sleep}. 2nd ed. New York: Wiley, 1999.",
        "Doe, Jane, {Le sommeil et la veille}, Paris, Gallimard, 1999, p. 23.",
        "Doe, Jane, {L’insomnie}, Paris, Éditions Minuit, 1999.",
        "Doe (Jane), Roe (Richard), {Le sommeil}, Paris, Seuil, 1999.",
        "Doe, Jane/Roe, Richard (Hrsg.): {Schlaf und Traum}, Tübingen 1999.",
        "Doe, JK & Roe, RL 1999, '{Sleep at work}', Journal of Rest, vol. 3, no. 2, pp. 1-9.",
        "Doe JH , Roe SY . {Sleep in the elderly} . J Rest . 1999 ; 25 : 12 – 18 .",
        "Doe, J.; Roe, R., {Synthesis of Novel Hypnotics}. J. Org. Chem. 1999, 70 (4), 1581-1587.",
        "Doe, J., 1999, {Sleeping volcanoes}: Journal of Rest, v. 16, p. 543–603.",
        "Doe, J. 1999. {On Sleep} (Oxford: Oxford University Press)",
        "Doe J, Roe R. {Do naps help?} Language and Cognitive Processes. 1999;15(4):445-485.",
        "Doe JT and others, ‘{Sleep Dynamics}’ (1999) 12 Journal of Rest 31 <doi:10.1000/rest>",
        "Doe JA (1999) {Discussion of “Naps,” by Richard Roe}. J Rest 118:214–215",
        "Doe J., Roe R. {Основы сна} // Вестник. 1999. № 3. С. 12–20.",
        "J. Doe, {Sleeping Processes}, Prentice-Hall, Englewood Cliffs, NJ, 1999.",
        "J. Doe and R. Roe, {Normal Naps of Hyperbolic Groups}, 1999. arXiv:math/9901001.",
        "J. Doe, Richard Roe, Edgar Poe. {Learning to sleep with trees}. In ACL, 1999.",
        "Jane R. Doe, {On the Law of Sleep}, 144 U. Pa. L. Rev. 1021 (1999).",
        "[Doe et al., 1999] Doe, J. and Roe, R. (1999). {Learning to sleep}. In Proc. ICML.",
        "Doe 1999 = J. Doe, {Sleep in the library}, in Library Journal, 105, 1999, p. 25-29.",
    ],
)
def test_author_title_and_year_in_less_usual_styles(marked):
    work = parse(marked.replace("{", "").replace("}", ""))
    assert (work.authors[0].split(",")[0], work.year) == ("Doe", 1999)
    assert work.title == marked.partition("{")[2].partition("}")[0]


@pytest.mark.parametrize(
    "credit",
    [
        "WHO. 1999.",
        "WHO 1999.",
        "WHO, 1999:",
        "Great Britain. Parliament. House of Lords (1999).",
        "Sleep Collaboration, Doe, J., Roe, R. (1999).",
    ],
)
def test_a_body_as_the_author(credit):
    work = parse(f"{credit} World Sleep: A report. Geneva.")
    assert (work.title, work.year) == ("World Sleep: A report", 1999)


def test_dashes_stand_for_the_authors_above():
    listed = read("a.txt", "References\nDoe, J. 1999. On Sleep. Wiley.\n———. 2001. On Naps. Wiley.\n")
    assert [work.authors for work in listed.references] == [("Doe, J.",)] * 2


def test_a_journal_on_a_line_of_its_own_opens_no_entry():
    listed = read("a.txt", "References\nDoe, J. (1999). On sleep.\nJ. Theor. Biol., 7, 1–16.\n")
    assert [work.pages for work in listed.references] == ["1-16"]


def test_a_line_break_hyphen_is_read_both_ways():
    work = parse("Doe, J. (2020). Finding vulnera-\nbilities in code. Security, 1, 2-3.")
    assert work.title == "Finding vulnerabilities in code"
    assert "Finding vulnera-bilities in code" in work.other_titles


@pytest.mark.parametrize("others", ["et al.", "et. al.", "et al", "et.al.", "and others."])
def test_every_spelling_of_et_al_shortens_the_list(others):
    work = parse(f"K. He {others} {RESNET}. In CVPR, 2016.")
    assert (work.authors, work.et_al, work.title) == (("He, K.",), True, RESNET)


def test_a_journal_glued_to_the_title_is_cut_off():
    work = parse(f"K. He, {RESNET}, Pattern Recognition, 12(3):770-778, 2016.")
    assert work.title == RESNET


def test_another_title_boundary_is_offered():
    work = parse("Doe, J. (2001). The Authentic Heart. An Eightfold Path. New York: Wiley.")
    assert {work.title, *work.other_titles} >= {
        "The Authentic Heart",
        "The Authentic Heart. An Eightfold Path",
    }


@pytest.mark.parametrize(
    "title", ["“Why should I trust you?” Explaining a classifier", "On “safe” code, again"]
)
def test_nested_quotes_stay_inside_the_title(title):
    work = parse(f"J. Doe, “{title},” Security, vol. 12, pp. 1–9, 2016.")
    assert (work.title, work.volume) == (title, "12")


def test_an_entry_that_cannot_be_parsed_is_still_counted():
    listed = read(
        "list.txt", f"1. He K. {RESNET}. CVPR. 2016.\n2. ditto, see above\n3. https://example.org/a\n"
    )
    assert [reference.parsed for reference in listed.references] == [True, False, True]
