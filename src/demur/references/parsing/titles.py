"""Where a title ends, in the text that follows the authors."""

import re

from demur.references.parsing.identifiers import MONTH, YEAR
from demur.references.parsing.marks import BREAK
from demur.references.parsing.names import UPPER

_CLOSERS = {"“": '”"“', '"': '"”', "‘": "’'", "'": "'’", "«": "»", "„": "“”", "《": "》", "”": "”"}
_STOP = re.compile(
    rf"\.(?= |$|[”\"-] |[{UPPER}][a-z]{{2}}|,)|[?!](?= )| // |。| ?{BREAK}|\[[A-Z]{{1,2}}(?:/OL)?\]"
)
_ABBREVIATION = re.compile(
    rf"""
    (?:\b(?:vs? | St | Mrs? | Dr | Jr | [Nn]o | [Vv]ol | e\.g | i\.e | etc | al | spp? | ca | Mt)  # vs., spp.
    # U.S., or a part's number
    | \.[{UPPER}] | [.:]\ [IVX\d]{{1,3}} | \.\. | ^\w | ^(?:Chapter | Part)\ \d+)\Z
    """,
    re.VERBOSE,
)
_IMPRINT = rf"""
    (?:[Ii]n:? | dans)\ [^a-z]                                      # In Proceedings
    | «[^»]+»,?\ \(?\d                                              # «Studi storici», 12
    | \d{{1,3}}\ [A-Z][\w.&' ]{{2,40}}\ \d+(?:,\ [\d-]+)?\ \(\d{{4}}\)  # 144 U. Pa. L. Rev. 1021 (1999)
    | \d+\.\ Aufl | \d+(?:e | ème | nd)\ éd | thèse\                # 2. Aufl, 2e éd
    | [Ee]d(?:s?\. | ited\ ) | [Tt]rans(?:\. | lated\ )             # edited by, trans.
    | (?:[Vv]ol(?:ume)? | pp? | [Pp]ages | [Nn]o | [Cc]hap(?:ter)?)\b\.?\ ?[\dIVX]  # vol. 3, pp. 12
    | (?:\d+(?:st | nd | rd | th) | [Ss]econd | [Tt]hird | [Rr]ev\.)\ [Ee]d  # 2nd ed
    | Proc(?:\. | eedings) | (?:The\ )?Journal\b | J\.\  | IEEE | ACM  # Journal of
    | [Tt]ech(?:\. | nical)\ [Rr]ep | Ph\.?\ ?D | (?:Master'?s | [Dd]octoral)\   # Tech. Rep., PhD thesis
    | [Pp]reprint | [Uu]npublished | [Ss]ubmitted | to\ appear | arXiv  # to appear
    | (?:{MONTH}\.?\ )?\(?\d{{4}}\)?[a-z]?(?:[.,;] | :\ ?\d | $)    # May 2020.
"""
_AT_IMPRINT = re.compile(
    rf"""
    [,;]\ ?(?={_IMPRINT})                     # , vol. 3
    | \ (?=In:\  | \d+(?:st | nd | rd | th)\ [Ee]d | [Ii]n:?\ Proc(?:eedings)?\b | {MONTH}\ \d{{4}},\ )
    """,
    re.VERBOSE,
)
_AT_COMMA = re.compile(rf"[,;] (?=[{UPPER}])")
_SERIES = re.compile(r"\w+(?:, \w+)?, and ")
"""As in "Principles, Techniques, and Tools"."""
_PUBLISHER_AND_PLACE = re.compile(
    rf"(?<=[a-z]), (?:[{UPPER}][\w&-]*+ ?){{1,5}}, (?:[{UPPER}]\w++ ?){{1,2}}\.?\Z"
)
_PLACE_AND_YEAR = re.compile(
    rf"""
    (?:,\ (?:[{UPPER}][\w&’'-]*+\ ?){{1,3}})?  # , Gallimard
    ,\ (?:[{UPPER}][\w/-]++\ ){{1,2}}\d{{4}}   # , Paris 1999
    (?:,\ (?:pp? | S)\.\ ?[\d–-]+)?\.?\Z       # , p. 23.
    """,
    re.VERBOSE,
)
_AFTER_COLON = re.compile(r": [A-Z][^:.,]*(?:, v\. \d|, [^:.\d]+, \d+ p\.)")
"""Geologists put a colon before the journal, or before the place and publisher."""
_AT_NUMBERS = re.compile(r"[,;]? ?(?:\(?\d|[Vv]ol|pp?\b|[Pp]ages|[Nn]o\b)")
_VOLUME_NUMBER = re.compile(r"[a-z.],? (?:(?:[Vv]ol\.?|Jg\.|Bd\.) ?\d|\d{1,3} ?[,(:])")
_NAMES_VENUE = re.compile(r", [^,]*\b(?:Journal|Transactions|Letters|Review|Studies|Annals|Conference)\b")
_PUBLISHED = re.compile(
    rf"""
    \ [(\[](?=                                                      # a bracket that holds
    # (Oxford, 1994) or (PhD thesis
    [^()]{{0,100}}(?:\b(?:1[5-9] | 20)\d\d[a-z]?[)\]](?:[.,:;] | $) | [Dd]issertation | [Tt]hesis)
    | (?:\d+\w\w | [Rr]ev\.)\ [Ee]d | Vol\. | pp\. | Version\       # (2nd ed
    | [^()]{{0,30}}(?:Rep\. | No\. | Trans\. | Eds?\.)              # (Tech. Rep. 12
    | (?:[{UPPER}][\w.&/-]*[ ,]{{0,2}}){{1,6}}+\)\.?\Z              # (Oxford University Press)
    | [A-Z][^():]{{2,30}}:\ [A-Z][^()]{{2,80}}\)\.?\Z               # (London: Verso)
    | Internet\] | [Oo]nline\] | Computer\  | Data\ ?set\] | Preprint\])  # [Internet]
    """,
    re.VERBOSE,
)
_LOCATOR = re.compile(
    r"\d ?[(:,;] ?\w{0,2}\d|\b(?:pp?|[Vv]ol|v|Jg|Bd)\. ?\d|, (?:1[5-9]|20)\d\d\b(?![-–])|\(\d{4}\)"
)
_VENUE_NEXT = re.compile(
    rf"""
    \ (?:{_IMPRINT} | Advances\ in\                                 # In Proceedings
    | (?:[{UPPER}][\w/]*\ ){{0,4}}(?:Conference | Transactions)\ o[nf]\   # IEEE Conference on
    | [^.?!]{{0,70}}(?:\d | \.\ \d{{4}}[^.]{{0,8}};)                # anything short with a number
    | (?:[{UPPER}]\w*\.?\ ){{1,5}}\d | [^.:]{{1,25}}:\ )            # J. Biol. Chem. 12, or London:
    """,
    re.VERBOSE,
)
_NOT_A_SUBTITLE = re.compile(
    r"""
    \d | \b(?:paper | report | manuscript | thesis | dissertation | package | available  # Working paper 12
    | presented | journal | annals | transactions | advances | reviews?  # Journal of sleep
    | conference | proceedings | edition | series | press)\b | ^in\   # Second edition
    """,
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_QUOTED_TITLE = re.compile(rf" ?(?:[,.;(\[|–—{BREAK}{UPPER}]|\d+[,:(]|$)")
_IN_VENUE = re.compile(rf" (?:in|dans|en):? [\d{UPPER}]")
_TITLE_GOES_ON = re.compile(r" (?:[a-z]|An? [^.]+\. |(?!In )[^.]{9,}\b[a-z]+ [a-z]+\. \D)")
"""After a question mark."""
_NAME_GOES_ON = re.compile(r" [a-z]{3}")
_PART_NUMBER = re.compile(r" (?:Part )?(?:I{1,3}|IV|VI{0,3}|\d)(?:\. [A-Z]\w+ \w|: [^\W\d]{2})")
_VOLUME_AND_YEAR = re.compile(r"\. \d{1,4} \(\d{4}\)")
_CUT_SHORT = re.compile(rf", (?![^,]* and )(?:[^,]* )?[{UPPER}][a-z]{{0,6}}\Z")
"""The full stop may be that of a journal's abbreviation."""


def split_title(text: str, *, commas: bool) -> list[tuple[str, str]]:
    """Readings as (title, what follows), the likeliest first. `commas`: a comma ended the authors."""
    stops = _stops(text)
    stop = stops[1] if len(stops) > 2 and _is_subtitle(text, *stops[:2]) else stops[0]
    ends = [_unquoted_end(text, stop, commas=commas), *stops[:2]]
    ends += [match.start() for match in _AT_COMMA.finditer(text, 0, stops[0])][-2:]
    ends += [match.end() for match in re.finditer(r"[?!](?= )", text[: stops[0]])][:1]
    readings = [(text[:end], text[end:]) for end in dict.fromkeys(ends)]
    quoted = _quoted(text)
    return [quoted, *readings[:1]] if quoted else readings


def _is_subtitle(text: str, start: int, end: int) -> bool:
    """A second sentence in lower case, with the venue still to come."""
    second = text[start + 1 : end].strip()
    words = second.split()
    if (
        BREAK in text[start : start + 3]
        or re.match(_IMPRINT, second, re.VERBOSE)
        or _NOT_A_SUBTITLE.search(second)
    ):
        return False
    if re.match(rf"\.? ?{BREAK}", text[end:]) and len(text) > end + 4:
        return True
    venue_follows = re.match(r"\. (?!Vol|No\b|Pages)[A-Z]", text[end:])
    return bool(venue_follows) and len(words) > 3 and sum(map(str.islower, words)) >= 0.7 * len(words)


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
        elif before == "s" and match[0] in "'’" and after[:1] == " " and f"{match[0]}," in text[at:]:
            continue  # The apostrophe of a plural.
        elif before in ",.?!" or _AFTER_QUOTED_TITLE.match(after) or _venue_follows(text, at + 1):
            return text[1:at], text[at + 1 :]
    # The closing quote may have been typed as an opening one.
    mistyped = re.search(f", ?{text[0]}", text)
    return (text[1 : mistyped.start()], text[mistyped.end() :]) if mistyped else None


def _venue_follows(text: str, at: int) -> bool:
    """Unless the "in" is the title's own, and the venue's comes later."""
    return bool(_IN_VENUE.match(text, at)) and ". In " not in text[at:]


def _stops(text: str) -> list[int]:
    stops = []
    for stop in _STOP.finditer(text):
        before = text[max(0, stop.start() - 12) : stop.start()]
        if stop[0] in "?!":
            if _VENUE_NEXT.match(text, stop.end()) and not _TITLE_GOES_ON.match(text, stop.end()):
                stops.append(stop.end())
        elif stop[0] != "." or not (_ABBREVIATION.search(before) or _continues(text, stop.end())):
            stops.append(stop.start())
    return [*stops, len(text)]


def _continues(text: str, at: int) -> bool:
    """After an initial, as in "E. coli"; or before a part's number, as in "ganglia. II. The"."""
    after_initial = re.search(rf"(?<!\w)[{UPPER}]\.\Z", text[max(0, at - 3) : at])
    return bool((_NAME_GOES_ON if after_initial else _PART_NUMBER).match(text, at, at + 40))


def _unquoted_end(text: str, stop: int, *, commas: bool) -> int:
    """The first full stop, unless the imprint plainly begins before it."""
    end = min([stop, *(match.start() for cue in (_AT_IMPRINT, _PUBLISHED) if (match := cue.search(text, 1)))])
    if text[stop : stop + 3].strip(". ").startswith(BREAK) or (
        end < stop and not _AT_NUMBERS.match(text, end)
    ):
        return end
    for cue in (_AFTER_COLON, _PLACE_AND_YEAR) if commas else (_PLACE_AND_YEAR,):
        if (imprint := cue.search(text)) and imprint.start() < end:
            return imprint.start()
    is_last = stop >= len(text) - 1
    if is_last and end == stop and not commas and (imprint := _PUBLISHER_AND_PLACE.search(text)):
        return imprint.start()
    unfinished = commas and (
        is_last or _CUT_SHORT.search(text, 0, stop) or _VOLUME_AND_YEAR.match(text, stop)
    )
    if not (unfinished or _LOCATOR.search(text, 0, stop + 1)):
        return end
    if end == stop and not commas and YEAR.search(text, stop):
        return end
    breaks = [m.start() for m in _AT_COMMA.finditer(text, 0, end) if not _SERIES.match(text, m.end(), end)]
    if not breaks:
        return end
    # A journal is one field before its volume. A publisher and its place may be several.
    volume = _VOLUME_NUMBER.search(text, breaks[0], stop + 12)
    return (
        max(at for at in breaks if at <= volume.start())
        if volume and not _NAMES_VENUE.match(text, breaks[0])
        else breaks[0]
    )
