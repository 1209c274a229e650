"""What a heading says about the text under it."""

import re

from demur.core.manuscript import Part

_NUMBERING = re.compile(r"^\W*(?:(?:\d+(?:\.\d+)*\.?|[IVX]+\.|[A-Z]\.|[一二三四五六七八九十]+、)\s*)?")
_PARTS = {
    Part.ABSTRACT: r"^(?:abstract|(?:executive |author )?summary$|zusammenfassung|résumé|resumen|摘要)",
    Part.RESULTS: r"\bresults?\b|\bfindings\b|^evaluation|^experiments$|^ablation|ergebnisse|résultats|结果",
    Part.CONCLUSION: r"\bconclu|\bdiscussions?\b|^summary and|diskussion|fazit|结论|讨论",
    Part.METHODS: r"\bm[eé]thod|^materials|^experimental\b|\bset-?up\b|^(?:our |proposed )?approach$|"
    r"^(?:participants|procedures?|study design|(?:statistical|data) analys[ie]s|implementation)\b|方法",
}
_USUAL_HEADING = re.compile(
    r"""
    (?=[A-Z])(?i:abstract | introduction | background | related\ work  # Related work
    | (?:(?:materials? | patients | subjects)\ and\ )?methods?
    | methodology | experiments    # Materials and methods
    | results(?:\ and\ discussion)? | (?:general\ )?discussions? | conclusions?  # Results and discussion
    | acknowledge?ments? | appendix(?:\ \w{1,3}(?:[.:]\ [^.]+)?)?   # Appendix A: Proofs
    # Supporting information
    | supp(?:lementary | orting)\ (?:materials? | information) | (?:figure\ )?(?:legends | captions)
    | tables | figures | funding | author\ contributions)           # Author contributions
    """,
    re.VERBOSE,
)
_LIST_HEADING = re.compile(
    r"""
    # Selected
    (?:(?:key | main | selected | additional | supplementa\w+ | list\ of | cited | primary | e-)\s?)?
    (?:references?(?:\ list | \ cited)? | bibliograph(?:y | ie) | sources?(?:\ list)?  # references
    | citations | (?:end | foot)notes | notes(?=\ and)              # Footnotes
    | (?:works | literature | sources)\ (?:cited | consulted | used)  # Works cited
    | (?:literatur | quellen)(?:verzeichnis)? | referenzen          # Literaturverzeichnis
    # Références bibliographiques
    | références(?:\ bibliographiques)? | refer[eê]ncias(?:\ bibliográficas)? | bibliograf[ií]a | fuentes
    | (?:список\ )?литератур[аы] | 참고\s?문헌                          # Список литературы
    | 参考(?:文献 | 资料 | 来源 | 链接)? | 參考(?:文獻 | 資料)
    | 引用(?:文献 | 来源)? | (?:资料)?来源)
    (?:\ (?:and | &)\ (?:notes | references | sources | links | further\ reading))?  # and notes
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BACK_MATTER = re.compile(
    r"""
      Publisher['’]?s\ [Nn]ote | Open\ Access\b | Disclaimer\b | Copyright\b | ©
    | (?: How\ to\ c | Please\ c | To\ c | C ) ite\ this | Citation:
    # Received 3 May 2020
    | (?: Manuscript\ r | R ) eceived \b [^A-Z]{0,12} (?: \d | [A-Z][a-z]{2,8}\.?\ \d )
    | (?: Submitted | Accepted | Published ) :
    | This\ (?: article | work )\ is\ (?: an\ open | licensed | distributed )
    # Ada King (Member, IEEE) received her degree
    | (?: [A-Z][\w.'’-]*\ ){2,4} (?: \([^()]*\)\ )?
      (?: received\ (?: the | his | her | an? ) | was\ born | is\ currently
        | is\ an?\ (?: \w+\ )? (?i: professor | lecturer | researcher | student | candidate | fellow ) ) \b
    | (?: Acknowledge?ments? | Funding | Competing\ interests | Conflicts?\ of\ [Ii]nterests? ) [:.]\ [A-Z]
    """,
    re.VERBOSE,
)
_PEER_REVIEW = re.compile(
    r"""
    (?:open\ )?peer\ review(?:\ history | \ reports? | \ file)?\Z | decision\ letter  # Peer review history
    | (?:reviewers? | referees?)\W{0,3}(?:\#?\d | report | comments)  # Reviewer 2
    | authors?\W{0,3}(?:response | repl) | response\ to\ (?:the\ )?(?:reviewers | referees)  # Author response
    """,
    re.VERBOSE | re.IGNORECASE,
)


def opens_back_matter(text: str) -> bool:
    """What a publisher prints after the references, often in their type and with a year of its own."""
    return bool(_BACK_MATTER.match(text))


def opens_peer_review(heading: str) -> bool:
    return bool(_PEER_REVIEW.match(bare(heading)))


def bare(heading: str) -> str:
    """Without its number or closing punctuation."""
    return _NUMBERING.sub("", heading).strip(" \n:：.*")


def part_of(heading: str) -> Part | None:
    name = bare(heading).lower()
    return next((part for part, words in _PARTS.items() if re.search(words, name)), None)


def opens_references(heading: str) -> bool:
    return len(heading) < 60 and bool(_LIST_HEADING.fullmatch(bare(heading)))


class Outline:
    """The headings above the current place. A subsection that names no part has its section's."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Part]] = []
        self._has_begun = False
        self.section: str | None = None

    def enter(self, heading: str, level: int) -> None:
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        own = part_of(heading)
        if self._has_begun and bare(heading).lower() == "summary":
            own = Part.CONCLUSION if not self._open else None
        self._has_begun |= own is not None or bare(heading).lower() == "introduction"
        inherits = self.part is Part.ABSTRACT or (own is Part.METHODS and self.part is Part.RESULTS)
        self._open.append((level, self.part if inherits or own is None else own))
        self.section = heading or None

    @property
    def part(self) -> Part:
        return self._open[-1][1] if self._open else Part.OTHER


def is_heading(line: str) -> bool:
    """For formats that do not mark their headings: a line that is just a usual section's name."""
    return len(line) < 60 and bool(_USUAL_HEADING.fullmatch(bare(line)))
