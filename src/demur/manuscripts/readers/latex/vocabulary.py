"""What the commands of LaTeX and its common packages do to text."""

import re
from functools import cache
from typing import Any


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
)

DEFINERS = _commands("newcommand renewcommand providecommand DeclareRobustCommand DeclareMathOperator")
DEFINERS |= _commands("def gdef edef let")

_DROPPED = {
    1: """label vspace hspace includegraphics usepackage RequirePackage bibliographystyle pagestyle
        thispagestyle color cellcolor rowcolor columncolor textcolor colorbox cline hhline phantom hphantom
        vphantom index noalign captionsetup hypersetup graphicspath author affiliation affil address email
        thanks date keywords institute orcid pagenumbering linespread todo sout st deleted raisebox scalebox
        rotatebox parbox bibinfo bibfield BibitemShut selectlanguage foreignlanguage hyperlink hypertarget
        tag ccsdesc setcitestyle APACrefatitle APACrefbtitle urlstyle lstset tikzset usetikzlibrary
        theoremstyle lstinputlisting newcounter newlength stepcounter shorttitle shortauthors""",
    2: """setlength addtolength setcounter addtocounter rule resizebox fontsize markboth newtheorem fcolorbox
        numberwithin newcolumntype icmlauthor icmlaffiliation pdfbookmark""",
    3: "definecolor addcontentsline specialrule newenvironment renewenvironment NewDocumentCommand",
}
DROPPED_ARGUMENTS = {name: count for count, names in _DROPPED.items() for name in _commands(names)}
"""How many arguments are not text. Any further one is, as in \\textcolor{red}{text}."""

CITE = re.compile(r"\\(?!citestyle|citetext|citeindex|citename|citenamefont)(?:[a-zA-Z]*[cC]ite[a-zA-Z]*)")
STANDARD_CITES = _commands("cite citep citet citealp parencite textcite autocite")
"""A paper that redefines one of these changes only how it looks."""
NAMED_CITE = re.compile(r"\\(?:[cC]ite(?:t|alt|author|A|N|asnoun)|[tT]extcites?|newcite)")

PRELUDE = r"""
\def\frac#1#2{#1/#2}\let\dfrac\frac\let\tfrac\frac\let\nicefrac\frac\def\sqrt#1{√(#1)}
\def\SI#1#2{#1 #2}\let\qty\SI\def\SIrange#1#2#3{#1–#2 #3}\def\percent{\%}
\def\enquote#1{“#1”}\let\mkbibquote\enquote\def\textsuperscript#1{\ensuremath{^{#1}}}
\def\textsubscript#1{\ensuremath{_{#1}}}\def\texorpdfstring#1#2{#1}\def\replaced#1#2{#1}
\def\doi#1{ doi:#1}\def\arxiv#1{arXiv:#1}\let\eprint\arxiv\def\Eprint#1#2{#2}\def\natexlab#1{#1}
\def\penalty#1{}\def\BBA{\&}\def\BBOP{(}\def\BBCP{)}\def\BPBI{. }\def\BHBI{.-}\def\BCBL{,}\def\BCBT{,}
\def\BOthers#1{et al.}\def\APACrefYearMonthDay#1#2#3{(#1)}\def\APACrefYear#1{(#1)}
\def\APACjournalVolNumPages#1#2#3#4{#1, #2, #4}\def\etal{et al.}\def\bysame{———}
\def\citeproc#1#2{#2\cite{#1}}
\def\apj{ApJ}\def\apjl{ApJL}\def\apjs{ApJS}\def\aj{AJ}\def\mnras{MNRAS}\def\aap{A\&A}\def\araa{ARA\&A}
\def\pasp{PASP}\def\pasj{PASJ}\def\nat{Nature}\def\prd{Phys. Rev. D}\def\prl{Phys. Rev. Lett.}\def\jcap{JCAP}
"""

_SPACES = (" ", "\n", "\t", ",", ";", ":", "quad", "qquad", "hfill", "newline", "and", "space")
_NAME_SPACES = ("bibnamedelima", "bibnamedelimb", "bibnamedelimi", "bibinitdelim")
_THEMSELVES = (*"%&_#${}", "LaTeX", "TeX", "BibTeX", "log", "ln", "exp", "min", "max", "sin", "cos")
_SYMBOLS = (
    dict.fromkeys(_SPACES + _NAME_SPACES, " ")
    | dict.fromkeys(("!", "-", "/", "@", "left", "right", "xspace"), "")
    | {name: name for name in _THEMSELVES}
    | {"le": "≤", "ge": "≥", "textless": "<", "textgreater": ">", "lt": "<", "gt": ">", "sim": "~"}
    | {"textchi": "χ", "upchi": "χ", "textpm": "±", "textminus": "-", "slash": "/"}
    | {"bibinitperiod": ".", "bibrangedash": "-"}
)


def symbol(name: str) -> str | None:
    """The character that a command such as `alpha` or `pm` prints."""
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    printed = getattr(_standard_commands().get_macro_spec(name), "simplify_repl", None)
    return printed if isinstance(printed, str) and 0 < len(printed) <= 2 and "%" not in printed else None


@cache
def _standard_commands() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()
