from pathlib import Path

import pytest
from support.documents import cells, cited, read

BIB = (
    "@book{a, author={Doe, J. and Roe, R. and Poe, E.}, title={A}}\n@book{b, title={B}}\n@book{c, title={C}}"
)


def paper(body, preamble=""):
    Path("works.bib").write_text(BIB)
    opening = rf"\documentclass{{article}}{preamble}\begin{{document}}"
    return read("main.tex", opening + body + "\n" + r"\bibliography{works}\end{document} \cite{c}")


@pytest.mark.parametrize(
    "command",
    [
        r"~\cite{a, B}",
        r" \citep[see][p.~3]{a,b}",
        r" \cite{[{See, for one, }]a,*b}",
        r" \parencites[3]{a}{b}",
        r" \src{a}\src{b}",
        r" (\old{a}; \old{b})",
    ],
)
def test_cite_commands(command):
    own = r"\newcommand{\src}[2][x]{\cite{#2}}\let\old\cite\renewcommand{\cite}[1]{\old{#1}}"
    manuscript = paper(f"It holds{command}. % \\cite{{c}}\n\\iffalse \\cite{{c}} \\fi", own)
    assert cited(manuscript) == [("It holds.", ("a", "b"))]
    assert manuscript.uncited == ("c",)


def test_a_narrative_citation_keeps_its_name_and_an_unknown_key_is_missing():
    manuscript = paper("\\citet{a} agree.\n\\cite{gone}\\nocite{b}")
    assert cited(manuscript) == [("Doe et al. agree.", ("a",))]
    assert [(gap.text, gap.location.line) for gap in manuscript.missing] == [("gone", 1)]
    assert [work.key for work in manuscript.references] == ["a", "b"]


def test_sentences_know_their_file_line_and_part():
    Path("parts").mkdir()
    Path("parts/results.tex").write_text(
        "\\section{Results}\nOne\nline. Two\nlines.\n\n\\subsection{More}\nThree."
    )
    manuscript = paper("\\begin{abstract}Short.\\end{abstract}\n\\input{parts/results}")
    assert [(str(s.location), s.location.section, s.part) for s in manuscript.sentences] == [
        ("main.tex:1", "Abstract", "abstract"),
        ("parts/results.tex:2", "Results", "results"),
        ("parts/results.tex:3", "Results", "results"),
        ("parts/results.tex:7", "More", "results"),
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$t(28)=-2.20$, $p<.05$", "t(28) = -2.20, p < .05"),
        (r"$\chi^2(1, N=90)\leq 0.89$", "χ2(1, N = 90) ≤ 0.89"),
        (r"\(F_{1,28} = 4.1\pm0.2\times10^{-3}\)", "F(1,28) = 4.1 ± 0.2×10^-3"),
        (r"\ours gains \textcolor{red}{\textbf{12.8}}\% on 1{,}000", "Net gains 12.8% on 1,000"),
        (r"Erd\H{o}s, Ca\~{n}o, M\"uller, \v Sid\'ak, Bj\o rn", "Erdős, Caño, Müller, Šidák, Bjørn"),
        (r"An \emph{old} name", "An old name"),
    ],
)
def test_text_and_mathematics(source, text):
    own = r"\newcommand{\ours}{\textsc{Net}\xspace}\let\oldemph\emph\renewcommand{\emph}[1]{\oldemph{#1}}"
    assert cited(paper(source, own)) == [(text, ())]


def test_a_bare_percent_sign_after_a_number_hides_text():
    manuscript = paper("It rose 12.8% over all.\nNext 5\\% up. % a remark\n3%\n", "\\tolerance=200% fine\n")
    assert [(hidden.text, hidden.location.line) for hidden in manuscript.hidden] == [("12.8% over all.", 2)]


def test_tables():
    manuscript = paper(
        r"""\begin{table}[t]\resizebox{\linewidth}{!}{\begin{tabular}{llr}\toprule
        Run & \multicolumn{2}{c}{Score} \\ \cmidrule(lr){2-3}
        \multirow{2}{*}{Ours \cite{a}} & dev & $\mathbf{0.91}$ \\[2pt]
         & test & 0.89 \\ \bottomrule
        \end{tabular}}\caption{Scores.}\label{t}\end{table}"""
    )
    (table,) = manuscript.tables
    assert cells(table) == [("Run", "Score", "Score"), ("Ours", "dev", "0.91"), ("Ours", "test", "0.89")]
    assert (table.caption, [row.location.line for row in table.rows]) == ("Scores.", [2, 3, 4])
    assert (cited(manuscript), len(manuscript.references)) == ([("Scores.", ())], 1)


def test_a_database_inside_the_paper():
    source = (
        "\\begin{filecontents}{own.bib}\n" + BIB + "\n\\end{filecontents}\nSo \\cite{b}.\\bibliography{own}"
    )
    assert [(work.title, str(work.location)) for work in read("a.tex", source).references] == [
        ("B", "a.tex:3")
    ]


@pytest.mark.parametrize(
    "printed",
    [
        r"""\begin{thebibliography}{1}\providecommand{\x}{\x}
        \bibitem[Doe(2020)]{a} Jane van Doe. \newblock Sleep, and {M}ore. \newblock \emph{Rest}, 2020.
        \newblock \doi{10.1000/a_b}. \end{thebibliography}""",
        r"""\refsection{0}
        \entry{a}{article}{}
          \name{author}{1}{}{%
            {{hash=1}{%
               family={Doe},
               given={Jane},
               prefix={van},
               prefixi={v\bibinitperiod}}}%
          }
          \field{journaltitle}{Rest}
          \field{title}{Sleep, and {M}ore}
          \field{year}{2020}
          \verb{doi}
          \verb 10.1000/a_b
          \endverb
        \endentry""",
    ],
)
def test_the_bbl_serves_when_the_bib_is_absent(printed):
    Path("main.bbl").write_text(printed)
    (work,) = read("main.tex", r"So \cite{a}.\bibliography{absent}").references
    assert (work.authors, work.title, work.venue) == (("van Doe, Jane",), "Sleep, and More", "Rest")
    assert (work.year, work.doi) == (2020, "10.1000/a_b")


def test_a_file_that_only_the_preamble_wants_is_a_note():
    assert "glyphtounicode" in paper("Text.", "\\input{glyphtounicode}").notes[0]


def test_pandocs_list_without_bibitems():
    entries = "".join(
        f"\\vadjust pre{{\\hypertarget{{ref-{name}}}{{}}}}%\n{name}, J. (2020). On {topic}. Rest.\n\n"
        for name, topic in (("Doe", "sleep"), ("Roe", "naps"))
    )
    manuscript = read(
        "a.tex", f"It holds (Roe, 2020).\\begin{{CSLReferences}}{{1}}{{0}}{entries}\\end{{CSLReferences}}"
    )
    assert [(work.authors, work.title) for work in manuscript.references] == [
        (("Doe, J.",), "On sleep"),
        (("Roe, J.",), "On naps"),
    ]
    assert cited(manuscript) == [("It holds (Roe, 2020).", ("2",))]
