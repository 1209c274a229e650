"""Where a title ends, in the text that follows the authors."""

import re

from demur.readers.manuscripts.marks import BREAK
from demur.readers.manuscripts.references.identifiers import MONTH, YEAR
from demur.readers.manuscripts.references.names import UPPER

_CLOSERS = {"“": '”"“', '"': '"”', "‘": "’'", "'": "'’", "«": "»", "„": "“”", "《": "》", "”": "”"}
_STOP = re.compile(rf"\.(?= |$|[{UPPER}][a-z]{{2}}|,)|[?!](?= )|。| ?{BREAK}|\[[A-Z]{{1,2}}(?:/OL)?\]")
_ABBREVIATION = re.compile(
    rf"(?:\b(?:vs?|St|Mrs?|Dr|Jr|[Nn]o|[Vv]ol|e\.g|i\.e|etc|al|spp?|ca|Mt)|\.[{UPPER}]|[.:] [IVX\d]{{1,3}}|\.\.|^\w)\Z"
)
_IMPRINT = (
    r"[Ii]n:? [^a-z]|[Ee]d(?:s?\.|ited )|[Tt]rans(?:\.|lated )|(?:[Vv]ol(?:ume)?|pp?|[Pp]ages|[Nn]o|[Cc]hap(?:ter)?)\b\.? ?[\dIVX]|"
    r"(?:\d+(?:st|nd|rd|th)|[Ss]econd|[Tt]hird|[Rr]ev\.) [Ee]d|Proc(?:\.|eedings)|(?:The )?Journal\b|J\. |IEEE|ACM|"
    r"Tech(?:\.|nical) [Rr]ep|Ph\.? ?D|(?:Master'?s|[Dd]octoral) |[Pp]reprint|[Uu]npublished|[Ss]ubmitted|to appear|"
    rf"arXiv|(?:{MONTH}\.? )?\(?\d{{4}}\)?[a-z]?(?:[.,;:]|$)"
)
_AT_IMPRINT = re.compile(rf", ?(?={_IMPRINT})| (?=[Ii]n:? Proc)")
_AT_COMMA = re.compile(rf", (?=[{UPPER}\d])")
_PUBLISHED = re.compile(
    r" [(\[](?=[^()]{0,100}(?:\b(?:1[5-9]|20)\d\d[a-z]?[)\]](?:[.,:;]|$)|[Dd]issertation|[Tt]hesis)|"
    r"(?:\d+\w\w|[Rr]ev\.) [Ee]d|Vol\.|pp\.|Version |[^()]{0,30}(?:Rep\.|No\.|Trans\.|Eds?\.)|"
    r"Internet\]|Computer |Data ?set\]|Preprint\])"
)
_LOCATOR = re.compile(r"\d ?[(:,;] ?\w{0,2}\d|\b(?:pp?|[Vv]ol)\. ?\d|, (?:1[5-9]|20)\d\d\b|\(\d{4}\)")
_VENUE_NEXT = re.compile(rf" (?:{_IMPRINT}|[^.?!]{{0,70}}\d|(?:[{UPPER}]\w*\.? ){{1,5}}\d|[^.:]{{1,25}}: )")
_CUT_SHORT = re.compile(rf"(?:, | )(?:[{UPPER}][a-z]{{0,6}})\Z")


def split_title(text: str, *, commas: bool) -> list[tuple[str, str]]:
    """Readings as (title, what follows), the likeliest first. `commas`: a comma ended the authors."""
    stops = _stops(text)
    ends = [_unquoted_end(text, stops[0], commas=commas), *stops[:2]]
    ends += [match.start() for match in _AT_COMMA.finditer(text, 0, stops[0])][-2:]
    ends += [match.end() for match in re.finditer(r"[?!](?= )", text[: stops[0]])][:1]
    readings = [(text[:end], text[end:]) for end in dict.fromkeys(ends)]
    quoted = _quoted(text)
    return [quoted, *readings[:1]] if quoted else readings


def _quoted(text: str) -> tuple[str, str] | None:
    """The closing quote is the first that has punctuation beside it and closes no inner quotation."""
    closers = _CLOSERS.get(text[:1])
    if not closers:
        return None
    inner = 0
    for match in re.finditer(f"[{closers}{text[0]}]", text[1:]):
        at = match.start() + 1
        before, after = text[at - 1], text[at + 1 : at + 12]
        if (at == 1 or before in " (") and after[:1].isalnum():
            inner += 1
        elif after[:1].isalpha():
            continue
        elif inner and any(closer in text[at + 1 :] for closer in closers):
            inner -= 1
        elif before in ",.?!" or re.match(rf" ?(?:[,.;(\[{BREAK}]|$|[Ii]n\b|[{UPPER}])", after):
            return text[1:at], text[at + 1 :]
    return None


def _stops(text: str) -> list[int]:
    stops = []
    for stop in _STOP.finditer(text):
        before = text[max(0, stop.start() - 8) : stop.start()]
        if stop[0] in "?!":
            if _VENUE_NEXT.match(text, stop.end()) and not re.match(
                r" (?:An? |[a-z])[^.]+\. ", text[stop.end() :]
            ):
                stops.append(stop.end())
        elif stop[0] != "." or not (_ABBREVIATION.search(before) or _continues(text, stop.end())):
            stops.append(stop.start())
    return [*stops, len(text)]


def _continues(text: str, at: int) -> bool:
    """After an initial, as in "E. coli"; or before a part's number, as in "ganglia. II. The"."""
    after_initial = re.search(rf"(?<!\w)[{UPPER}]\.\Z", text[max(0, at - 3) : at])
    return bool(
        re.match(r" [a-z]{3}" if after_initial else r" (?:I{1,3}|IV|VI{0,3})[.:] \w+ \w", text[at : at + 40])
    )


def _unquoted_end(text: str, stop: int, *, commas: bool) -> int:
    sentence = text[: stop + 1]
    marked = [match.start() for cue in (_AT_IMPRINT, _PUBLISHED) if (match := cue.search(text, 1))]
    end = min([stop, *marked])
    if text[stop : stop + 3].strip(". ").startswith(BREAK) or text[end : end + 2] in (" (", " ["):
        return end
    runs_on = _LOCATOR.search(sentence) or (
        commas and (stop >= len(text) - 1 or _CUT_SHORT.search(text[:stop]))
    )
    named = end < stop and not re.match(r", ?(?:\(?\d|[Vv]ol|pp?\b|[Pp]ages|[Nn]o)", text[end:])
    if not runs_on or named or (end == stop and not commas and YEAR.search(text[stop:])):
        return end
    comma = next((m for m in _AT_COMMA.finditer(text, 0, end) if not _in_series(text[m.end() : end])), None)
    return comma.start() if comma else end


def _in_series(rest: str) -> bool:
    """As in "Principles, Techniques, and Tools"."""
    return bool(re.match(r"\w+(?:, \w+)?, and ", rest))
