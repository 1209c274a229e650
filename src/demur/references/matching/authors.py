"""Author lists. A list may be cut short where it says so, and a long one may differ by a name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from demur.core.manuscript import Reference
from demur.references.matching.names import (
    Name,
    has_other_initial,
    may_be_nickname,
    name_words,
    parse_name,
    same_family,
    same_person,
    shortens_list,
)
from demur.references.matching.records import Record
from demur.references.matching.rows import SAME, Grade, Standing
from demur.references.matching.titles import READ_CHARS

LONG_LIST = 10
"""Styles cut lists of this length short, and versions of a paper differ by a name."""
COMPARED = 100
"""Of a collaboration's thousands of authors, only this many are compared."""

_ET_AL_IN_TEXT = re.compile(r"\bet\.? ?al\b|\bu\. ?a\.|等")


@dataclass(frozen=True, slots=True)
class Pairing:
    cited: list[Name]
    found: list[Name]
    places: dict[int, int]
    """This maps a place in the cited list to the same person's place in the record's."""
    renamed: list[tuple[Name, Name]]
    """Paired by family name alone."""

    @property
    def strangers(self) -> list[Name]:
        return [name for place, name in enumerate(self.cited) if place not in self.places]

    @property
    def omitted(self) -> list[Name]:
        # By name and not by place, since some records list an author twice.
        taken = {self.found[place] for place in self.places.values()}
        return [name for name in self.found if name not in taken]


def people(written: Iterable[str]) -> list[Name]:
    return [name for name in map(parse_name, written) if name and not name.is_group]


def grade_authors(reference: Reference, record: Record, *, other_version: bool) -> Grade | None:
    """Gives None where there is nothing to compare."""
    cited, found = people(reference.authors[:COMPARED]), people(record.authors[: 2 * COMPARED])
    if not cited or not found:
        return _grade_group(reference, record, found)
    pairing = _pair(cited, found)
    strangers, omitted = pairing.strangers, pairing.omitted
    if record.et_al:
        strangers = [name for name in strangers if name in cited[: len(found)]]
    if not reference.structured:
        pairing = replace(
            pairing, renamed=[pair for pair in pairing.renamed if not _is_misread(pair[0], record)]
        )
        strangers = [name for name in strangers if not _is_misread(name, record)]
        omitted = _unwritten(omitted, reference, record)
    one_word = len(cited) == 1 and not (cited[0].given or cited[0].is_nobody or _says_et_al(reference))
    if one_word and len(omitted) == len(found):
        return Standing.UNCONFIRMED, "the one name cited may be an organisation's"
    # Among strangers, a shared family name under another given name is chance.
    outsiders = strangers and strangers + [name for name, _ in pairing.renamed]
    if len(outsiders) > len(cited) / 2:
        return Standing.WRONG, f"not among the record's authors: {_listed(outsiders)}"
    leads = cited[0] not in strangers
    leeway = int(leads and (other_version or len(found) >= LONG_LIST))
    grades = [
        _grade_strangers(strangers, leeway if len(cited) > 3 else 0),
        _grade_omitted(omitted, pairing, reference, leeway),
        _grade_renamed(pairing),
        _grade_order(pairing),
    ]
    return max(grades)[0], "; ".join(note for _, note in grades if note)


def _grade_group(reference: Reference, record: Record, found: list[Name]) -> Grade | None:
    """A group may stand for a long list of people, or for the makers of what the title names."""
    if not (reference.structured and reference.authors and 0 < len(found) == len(record.authors) < LONG_LIST):
        return None
    if name_words(reference.authors[0])[:1] in ([word] for word in name_words(record.title or "")):
        return None
    return Standing.DOUBTFUL, f"left out: {_listed(found)}"


def _is_misread(name: Name, record: Record) -> bool:
    """The parser may have split free text's names wrongly, or run on into the title."""
    known = name_words(" ".join((*record.titles[:1], *record.authors[: 2 * COMPARED])))
    return len(name.family[-1]) < 2 or set(name.parts) <= set(known)


def _unwritten(names: list[Name], reference: Reference, record: Record) -> list[Name]:
    """The parser may have stopped early, and the text is what was cited."""
    written = Counter(name_words(reference.text[:READ_CHARS])) - Counter(name_words(record.title or ""))
    return [name for name in names if name.family[-1] not in written]


def _pair(cited: list[Name], found: list[Name]) -> Pairing:
    places: dict[int, int] = {}
    renamed = []
    free = dict(enumerate(found))
    for test in (_spelt_the_same, same_person, same_family):
        for place, name in enumerate(cited):
            if place in places:
                continue
            partner = next((at for at, other in free.items() if test(name, other)), None)
            if partner is not None:
                places[place] = partner
                del free[partner]
                if test is same_family:
                    renamed.append((name, found[partner]))
    return Pairing(cited, found, places, renamed)


def _spelt_the_same(one: Name, other: Name) -> bool:
    return one.parts == other.parts


def _says_et_al(reference: Reference) -> bool:
    if reference.et_al or any(map(shortens_list, reference.authors[-1:])):
        return True
    return not reference.structured and bool(_ET_AL_IN_TEXT.search(reference.text[:READ_CHARS]))


def _grade_strangers(strangers: list[Name], leeway: int) -> Grade:
    if not strangers:
        return SAME
    standing = Standing.DOUBTFUL if len(strangers) > leeway else Standing.HARMLESS
    return standing, f"not among the record's authors: {_listed(strangers)}"


def _grade_omitted(omitted: list[Name], pairing: Pairing, reference: Reference, leeway: int) -> Grade:
    if not omitted:
        return SAME
    names_group = len(pairing.cited) < len(reference.authors)
    cut_by_style = len(pairing.cited) >= LONG_LIST and omitted == pairing.found[-len(omitted) :]
    if _says_et_al(reference) or names_group or cut_by_style:
        return Standing.HARMLESS, "the list is shortened"
    forgivable = len(omitted) <= leeway and len(pairing.cited) > 2
    return Standing.HARMLESS if forgivable else Standing.DOUBTFUL, f"left out: {_listed(omitted)}"


def _grade_renamed(pairing: Pairing) -> Grade:
    if not pairing.renamed:
        return SAME
    # One nickname among several authors is common; several changed given names are not.
    nickname_allowance = max(1, len(pairing.cited) // 4)
    few_renamed = len(pairing.cited) > 1 and len(pairing.renamed) <= nickname_allowance
    harmless = few_renamed and all(may_be_nickname(*pair) for pair in pairing.renamed)
    names = _listed([name for name, _ in pairing.renamed])
    return Standing.HARMLESS if harmless else Standing.DOUBTFUL, f"another given name: {names}"


def _grade_order(pairing: Pairing) -> Grade:
    order = [pairing.places[place] for place in sorted(pairing.places)]
    if pairing.places.get(0, 0) and not same_family(pairing.cited[0], pairing.found[0]):
        return Standing.DOUBTFUL, f"the first author is {pairing.found[0].written}"
    if pairing.places.get(0) == 0 and has_other_initial(pairing.cited[0], pairing.found[0]):
        return Standing.DOUBTFUL, f"the first author's name is {pairing.found[0].written}"
    return SAME if order == sorted(order) else (Standing.HARMLESS, "the order differs")


def _listed(names: list[Name]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return "; ".join(name.written for name in names[:3]) + more
