"""The ways to cut a printed list into entries: by its labels, its indents, its spacing or its words."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from demur.manuscripts.readers.captions import opens_caption
from demur.manuscripts.readers.pdf.lines import Line
from demur.manuscripts.readers.pdf.prose import Typeface, usual_drop
from demur.manuscripts.readers.sections import opens_back_matter
from demur.references.parsing import marks
from demur.references.parsing.credit import DITTO
from demur.references.parsing.identifiers import YEAR
from demur.references.parsing.names import leading_authors

_INITIALS = rf"[^\W\d](?:[^\W\d]|[+{marks.RAISED}{marks.END}]){{1,11}}"
_LABEL = re.compile(
    rf"""
      \[ \s? (?P<square> \d{{1,4}} | {_INITIALS} \s? \d\d [a-z]? ) \s? \] \.?   # [12], [KB15]
    | \[ (?P<undated> {_INITIALS} ) [\s–-]{{0,2}} \]                  # [Kin]
    | \( (?P<round> \d{{1,3}} ) \)                                  # (12)
    | {marks.RAISED} (?P<raised> \d{{1,3}} ) [.)]? {marks.END}
    | (?P<stopped> \d{{1,3}} ) \s? [.)] (?! \d | \Z )                # 12.
    | (?P<bare> \d{{1,3}} ) (?= \s [^\d\s(:,.–-] | [A-Z][a-z.]       # 12 Smith
                            | \s \d+ (?: [A-Za-z] | \s [A-Z]{{2}} ) )   # 12 3D printing
    """,
    re.VERBOSE,
)
_NAMING_LABEL = re.compile(r"\A\[[^\[\]]{0,80}\d[a-z]?\)?\] ?")
"""As in "[Doe and Roe(2020)]"."""
_FINISHED = re.compile(r"(?:[.)\]]|://\S+|\b10\.\d+/\S+[^-/])\Z")
_RULE_FOR_AUTHORS = re.compile(
    r"[,.]? ?\(?(?:1[6-9]|20)\d\d[a-z]?\)?[:.,] (?!DOI|PM[IC]|doi|http|URL|Avail|[Vv]ol|pp)\D"
)
"""A rule that stands for the authors above is a drawing, so such an entry opens with its year."""
_INITIAL = re.compile(r"\b[A-Z]{1,2}[.,;]")
_BODY_AND_YEAR = re.compile(
    r"""
    [A-Z][\w&-]+ (?: [ ] (?: [A-Z][\w&-]* | of | for | and | the ) ){0,7}     # World Health Organization
    [.,]? [ ] \(? (?:19|20)\d\d [a-z]? \)? [.,:] [ ]                           # (2018).
    """,
    re.VERBOSE,
)
_CREDIT_LINES = 4
_LONG_CREDIT = 200
_LONGEST_INTERRUPTION = 1_500
_LONGEST_LIST = 6_000
_LOST_LABELS = 2
_INDENT = 0.4
_FEWEST_LETTERS = 80


class Label(NamedTuple):
    text: str
    form: str
    end: int

    @property
    def number(self) -> int | None:
        return int(self.text) if self.text.isdecimal() else None


@dataclass
class Printed:
    """One entry as it stands on the page."""

    lines: list[Line]
    label: str | None = None
    after_heading: bool = False

    @cached_property
    def text(self) -> str:
        text = "\n".join(line.text for line in self.lines)
        if self.label:
            own = label_of(self.lines[0])
            text = text[own.end :] if own else text.lstrip("\ufffd.)[] ")
        elif _RULE_FOR_AUTHORS.match(text):
            text = f"——— {text.lstrip(',. ')}"
        return marks.normalise(text).strip() or "?"

    @cached_property
    def opening(self) -> str:
        return _NAMING_LABEL.sub("", marks.plain(self.text[:400].replace("-\n", "")))


def label_of(line: Line) -> Label | None:
    match = _LABEL.match(line.text)
    if not (match and match.lastgroup):
        return None
    return Label(marks.visible(match[match.lastgroup]), match.lastgroup, match.end())


def by_labels(lines: Sequence[Line], face: Typeface) -> list[Printed]:
    """Each entry has the next number, in the same form, so a list goes on past a figure or a section."""
    chain = _chain(lines)
    widest = 1.6 * usual_drop(lines[:50])
    entries: list[Printed] = []
    ends = [*chain[1:], (min(len(lines), chain[-1][0] + 200), None)]
    for (start, label), (end, following) in zip(chain, ends, strict=True):
        own = _own_lines(lines[start:end], lines[end] if following else None, widest, face)
        lost = following.number - label.number - 1 if following and following.number and label.number else 0
        # A label whose digits have no names still stands out from the text, or follows a finished entry.
        cuts = [place for place in range(1, len(own)) if _lacks_label(own, place)][:lost]
        for step, (first, after) in enumerate(pairwise([0, *cuts, len(own)])):
            entries.append(
                Printed(own[first:after], str(label.number + step) if label.number else label.text)
            )
    return entries


def _chain(lines: Sequence[Line]) -> list[tuple[int, Label]]:
    labelled = [
        (place, label) for place, line in enumerate(lines[:_LONGEST_LIST]) if (label := label_of(line))
    ]
    chain, first = labelled[:1], labelled[0][1]
    # Among labels such as [KB15], one with no year is told from "[Online]" by standing where they do.
    edges = {
        round(lines[place].left) for place, label in labelled if label.form == "square" and not label.number
    }
    form = "square" if first.form == "undated" else first.form
    alike = [
        (place, label)
        for place, label in labelled[1:]
        if (label.form == form or (label.form == "undated" and round(lines[place].left) in edges))
        and abs(lines[place].size - lines[0].size) < 0.2 * lines[0].size
    ]
    for index, (place, label) in enumerate(alike):
        distance, last = place - chain[-1][0], chain[-1][1].number
        if distance > _LONGEST_INTERRUPTION:
            break
        if last is None or label.number is None:
            chain += [(place, label)] if last is label.number and distance < 100 else []
            continue
        coming = {later.number for at, later in alike[index + 1 : index + 4] if at - place < 60}
        if _is_next(label, last, coming, lines, place, distance):
            chain.append((place, label))
    return chain


def _is_next(
    label: Label, last: int, coming: set[int | None], lines: Sequence[Line], place: int, distance: int
) -> bool:
    """A wrapped line may open with the right number by chance, and far from the list so may a heading."""
    number, opening = label.number or 0, lines[place : place + 6]
    if number == last + 1:
        if number in coming and _is_indented(lines[place], lines[max(0, place - 12) : place][::-1]):
            return False
        return distance <= 40 or (number + 1 in coming and _is_dated(opening)) or _names_work(opening, label)
    skips_few = 0 < number - last - 1 <= _LOST_LABELS and distance < 40 and last + 1 not in coming
    return skips_few and (number + 1 in coming or _names_work(opening, label))


def _is_indented(line: Line, above: Sequence[Line]) -> bool:
    return not _FINISHED.search(above[0].text) or any(
        label_of(other) and line.size < line.left - other.left < 5 * line.size for other in above
    )


def _is_dated(lines: Sequence[Line]) -> bool:
    return any(YEAR.search(line.text) for line in lines)


def _is_whole(entry: Sequence[Line]) -> bool:
    return bool(_FINISHED.search(entry[-1].text)) and _is_dated(entry)


def _names_work(lines: Sequence[Line], label: Label) -> bool:
    return _is_dated(lines) and leading_authors(marks.plain(lines[0].text[label.end :])).certain


def _lacks_label(lines: Sequence[Line], place: int) -> bool:
    line, first = lines[place], lines[0]
    if line.text.startswith(("\ufffd", "[\ufffd")) or re.match(r"\d?\ufffd|\d{0,3}[.\]] ", line.text):
        return True
    is_flush = abs(line.left - first.left) < _INDENT * line.size and any(
        other.left > first.left + _INDENT * line.size for other in lines
    )
    return is_flush or _reads_as_new(lines[:place], line)


def _own_lines(lines: Sequence[Line], following: Line | None, widest: float, face: Typeface) -> list[Line]:
    """Of the lines from one label to the next, those that belong to the first one's entry."""
    own = [lines[0]]
    for stretch in _stretches(lines, widest, face):
        if stretch[0] is lines[0]:
            own = stretch
        elif not _is_set_like(stretch[0], lines[0]) or _is_foreign(stretch[0], face):
            continue
        elif own[-1].drop_to(stretch[0]) is None or own[-1].page != stretch[0].page:
            leads_on = (
                following and stretch[-1] is lines[-1] and (stretch[-1].drop_to(following) or 9) < 2 * widest
            )
            is_link = re.match("doi|http|URL|PMID", stretch[0].text) and len(stretch) < 3
            is_rest = len(stretch) < 8 and (is_link or not _is_whole(own))
            if (leads_on and not stretch[-1].bold) or is_rest or _are_all_names([own[-1], *stretch[:3]]):
                own += stretch
    return own


def _are_all_names(lines: Sequence[Line]) -> bool:
    """A collaboration's authors can fill whole pages. Each of their lines has several initials."""
    return all(len(_INITIAL.findall(line.text)) > 2 for line in lines)


def _is_set_like(line: Line, model: Line) -> bool:
    """An address in a typewriter face may be a size apart from the rest of its line."""
    return line.is_sized_like(model) or any(abs(word.size - model.size) < 0.3 for word in line.words)


def _is_foreign(line: Line, face: Typeface) -> bool:
    return opens_caption(line.text) or opens_back_matter(line.text) or bool(face.heading_level(line))


def _stretches(lines: Sequence[Line], widest: float, face: Typeface) -> Iterator[list[Line]]:
    """Runs of lines, each right under the last."""
    stretch: list[Line] = []
    for line in lines:
        if stretch:
            drop = stretch[-1].drop_to(line)
            is_alike = _is_set_like(line, stretch[0]) or _is_set_like(stretch[0], line) or _is_address(line)
            is_after_heading = (
                len(stretch) == 1 and _is_foreign(stretch[0], face) and face.heading_level(stretch[0])
            )
            most = min(widest, 1.6 * face.leading) if opens_caption(stretch[0].text) else widest
            if drop is None or drop > most or not is_alike or _is_foreign(line, face) or is_after_heading:
                yield stretch
                stretch = []
        stretch.append(line)
    if stretch:
        yield stretch


def _is_address(line: Line) -> bool:
    return len(line.words) < 4 and bool(re.search(r"[/_]|\w\.\w", line.text))


def by_layout(lines: Sequence[Line], face: Typeface) -> Iterator[list[Printed]]:
    """A reading for each way in which a list may mark its entries without numbering them."""
    if not lines:
        return
    layout = _Layout(lines[:_LONGEST_LIST], face)
    for opens in (
        layout.hangs,
        layout.is_spaced,
        layout.is_indented,
        layout.follows_short_line,
        layout.reads_as_new,
    ):
        yield layout.cut(opens)
    if layout.is_flush:
        yield layout.cut(layout.follows_paragraph)


class _Layout:
    def __init__(self, lines: Sequence[Line], face: Typeface) -> None:
        self._face = face
        self._model = _model_line(lines, face)
        drops = sorted(drop for a, b in pairwise(lines[:80]) if (drop := a.drop_to(b)) and drop > 0.9)
        self._leading = drops[len(drops) // 8] if drops else 1.2
        self._stretches = list(_stretches(lines, 2.6 * self._leading, face))
        self._margins = {id(stretch): _margin(stretch) for stretch in self._stretches}
        self._right_edges = {id(stretch): max(line.right for line in stretch) for stretch in self._stretches}
        self._indents = Counter(
            round(line.left)
            for stretch in self._stretches[:12]
            if (margin := self._margins[id(stretch)]) is not None
            for line in stretch
            if line.left > margin + _INDENT * line.size
        )

    @property
    def is_flush(self) -> bool:
        return self._margins[id(self._stretches[0])] is None

    def cut(self, opens: Callable[[list[Line], int, list[Line]], bool]) -> list[Printed]:
        entries: list[Printed] = []
        open_entry: Printed | None = None
        after_heading = False
        for stretch in self._stretches:
            first = stretch[0]
            after_heading |= bool(self._face.heading_level(first))
            if _is_foreign(first, self._face) or not any(
                _is_set_like(line, self._model) for line in stretch[:3]
            ):
                continue
            for place, line in enumerate(stretch):
                # What opens a column goes on with the last entry, unless a sidebar was drawn between.
                current = entries[-1] if place else open_entry
                if (
                    not current
                    or (opens(stretch, place, current.lines) and not self._hangs_under(current.lines, line))
                    or _opens_with_rule(current.lines, line)
                    or (after_heading and _is_whole(current.lines))
                ):
                    label = label_of(line)
                    is_label = label and (label.form == "square" or (label.number == len(entries) + 1))
                    entries.append(Printed([line], label.text if label and is_label else None, after_heading))
                    after_heading = False
                else:
                    current.lines.append(line)
            is_sidebar = self._margins[id(stretch)] is None and entries[-1].after_heading
            open_entry = open_entry if is_sidebar else entries[-1]
        return entries

    def _hangs_under(self, entry: list[Line], line: Line) -> bool:
        """It is indented as the list's wrapped lines are, however much it reads like a new entry."""
        first = entry[0]
        return (
            _INDENT * line.size < line.left - first.left < 5 * line.size
            and self._indents[round(line.left)] > 1
            and (_names_follow(first) or bool(_NAMING_LABEL.match(first.text)))
        )

    def hangs(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        line, margin = stretch[place], self._margins[id(stretch)]
        if margin is not None:
            return line.left < margin + _INDENT * line.size
        if any(self._indents[round(line.left) + off] > 1 for off in (-1, 0, 1)):
            return not place and entry[-1].drop_to(line) is not None
        return self.reads_as_new(stretch, place, entry)

    def is_indented(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        line, margin = stretch[place], self._margins[id(stretch)]
        return (
            self.reads_as_new(stretch, place, entry)
            if margin is None
            else line.left > margin + _INDENT * line.size
        )

    def is_spaced(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        if place:
            return (stretch[place - 1].drop_to(stretch[place]) or 0) > 1.15 * self._leading
        # No space shows at the top of a column.
        line, width = stretch[0], self._right_edges[id(stretch)] - stretch[0].left
        room = width - (entry[-1].right - entry[-1].left) - (line.words[0].right - line.left)
        ends_early = room > 4 * line.size and _is_dated(entry[-60:]) and not _is_address(line)
        return (ends_early and line.text[0].isupper()) or self.reads_as_new(stretch, place, entry)

    def follows_short_line(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        """A line ends early by choice if the next word would have fitted on it."""
        line, right = stretch[place], self._right_edges[id(stretch)]
        room = right - entry[-1].right - (line.words[0].right - line.left)
        if place and room > line.size and not _is_address(line) and _is_dated(entry[-60:]):
            return True
        return self.reads_as_new(stretch, place, entry) and (not place or _names_follow(line))

    def follows_paragraph(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        """A word processor fills every line but a paragraph's last. After a full one, the words decide."""
        line, last = stretch[place], entry[-1]
        if not place and last.drop_to(line):
            return True
        if not _is_dated(entry[-60:]):
            return False
        opening = marks.plain(" ".join(each.text for each in stretch[place : place + _CREDIT_LINES]))
        width = max(self._right_edges[id(stretch)], *(each.right for each in entry[-60:])) - line.left
        room = width - (last.right - last.left) - (line.words[0].right - line.left)
        if room > _INDENT * line.size and not _is_address(line):
            return opening[:1].isupper() or _opens_with_credit(opening[:1].upper() + opening[1:])
        return bool(_FINISHED.search(last.text) or last.text[-1].isdigit()) and _opens_with_credit(opening)

    def reads_as_new(self, stretch: list[Line], place: int, entry: list[Line]) -> bool:
        line = stretch[place]
        last = entry[-1]
        if not place and last.drop_to(line):  # A wide gap in one column.
            return True
        return _reads_as_new(entry, line)


def _model_line(lines: Sequence[Line], face: Typeface) -> Line:
    """One in the list's own type. A figure's labels, or the next section, may follow its first entries."""
    sizes: Counter[float] = Counter()
    for line in lines[:12]:
        if sizes.total() > _FEWEST_LETTERS and face.heading_level(line):
            break
        sizes[line.size] += 0 if _is_address(line) or "://" in line.text else len(line.text)
    size = sizes.most_common(1)[0][0]
    return next(line for line in lines if line.size == size)


def _margin(stretch: list[Line]) -> float | None:
    """Where the lines start that are not indented; None if none is. A lone line further out is a stray."""
    recurring = [left for left, count in Counter(round(line.left) for line in stretch).items() if count > 1]
    step = _INDENT * stretch[0].size
    both_recur = recurring and max(recurring) - min(recurring) > step
    margin = min(recurring) if both_recur else min(line.left for line in stretch)
    return margin if any(line.left > margin + step for line in stretch) else None


def _opens_with_rule(entry: list[Line], line: Line) -> bool:
    return (
        bool(_RULE_FOR_AUTHORS.match(line.text))
        and entry[-1].text.endswith(".")
        and any(YEAR.search(earlier.text) for earlier in entry[:3])
    )


def _opens_with_credit(text: str) -> bool:
    """Says whether people, a body or a rule that stands for them come first, and a year right after."""
    authors = leading_authors(text)
    if DITTO.match(text) or (authors.certain and authors.end > _LONG_CREDIT):
        return True
    after_names = text[authors.end : authors.end + 20] if authors.names else ""
    return bool(YEAR.search(after_names) or _BODY_AND_YEAR.match(text))


def _names_follow(line: Line) -> bool:
    return leading_authors(marks.plain(line.text)).certain


def _reads_as_new(entry: Sequence[Line], line: Line) -> bool:
    last = entry[-1].text
    if (
        line.text.startswith("In ")
        or not (_FINISHED.search(last) or last[-1:].isdigit())
        or not _is_dated(entry[-60:])
    ):
        return False
    authors = leading_authors(marks.plain(line.text))
    # Astronomers end an entry at its page number.
    return authors.certain or bool(authors.names and _FINISHED.search(last))
