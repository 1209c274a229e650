"""Pairs each cited claim with the passage behind it, from the user's folder or a fetched page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from demur.claims import ABSTRACT_ONLY
from demur.claims.passages import SourceIndex
from demur.claims.quotations import letters
from demur.core import limits
from demur.core.errors import InputError
from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Item, Kind, Work
from demur.core.location import Location
from demur.core.manuscript import Manuscript, Reference, Sentence
from demur.core.subjects import ClaimSubject
from demur.manuscripts.readers import read_plain_text, text_of

Fetched = Mapping[str, tuple[str, bytes]]

_ABSTRACT = "fetched abstract"
_LONGEST_ABSTRACT = 1_000
"""In words. A registry gives an abstract as plain text, as few cited pages are."""


@dataclass(frozen=True, slots=True)
class Claims:
    items: list[Item]
    seen: int
    notes: list[str]


@dataclass(frozen=True, slots=True)
class _AtHand:
    origin: str
    source: SourceIndex | None
    problem: str = ""


def cited_claims(manuscript: Manuscript, folder: Path | None, fetched: Fetched) -> Claims:
    claims = [sentence for sentence in manuscript.sentences if sentence.cites]
    cited = {key for claim in claims for key in claim.cites}
    files, strays = _files_by_key(manuscript.references, folder) if folder else ({}, [])
    at_hand = {key: _from_file(path) for key, path in files.items() if key in cited}
    for key in cited.intersection(fetched).difference(at_hand):
        content_type, body = fetched[key]
        if text := text_of(body, content_type).strip():
            is_abstract = content_type == "text/plain" and len(text.split()) <= _LONGEST_ABSTRACT
            at_hand[key] = _AtHand(_ABSTRACT if is_abstract else "fetched", SourceIndex(text))
    items = [_item(claim, at_hand) for claim in claims if not at_hand.keys().isdisjoint(claim.cites)]
    notes = [f"{path} is the source of no reference; name it after a citation key" for path in strays]
    if without := len(claims) - len(items):
        notes.append(
            f"{without} of {len(claims)} cited claims were not checked, for lack of a source (--sources)"
        )
    return Claims(items, len(claims), notes)


def _files_by_key(references: Sequence[Reference], folder: Path) -> tuple[dict[str, Path], list[Path]]:
    if not folder.is_dir():
        raise InputError("no such folder of sources", Location(str(folder)))
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    by_name = defaultdict(list)
    for path in paths:
        by_name[letters(path.stem)].append(path)
    files = {}
    for reference in references:
        if named := [path for name in _file_names(reference) for path in by_name.get(name, ())]:
            files[reference.key] = next((path for path in named if path.stem == reference.key), named[0])
    used = {letters(path.stem) for path in files.values()}
    return files, [path for path in paths if letters(path.stem) not in used]


def _file_names(reference: Reference) -> Iterator[str]:
    """What a person might call the file, with punctuation and case left out."""
    page = PurePosixPath(reference.url or "")
    names = [reference.key, reference.doi, reference.arxiv, reference.title]
    names += [page.stem] if page.suffix[1:].isalpha() else [page.name] if len(page.name) > 4 else []
    return filter(None, (letters(name or "") for name in names))


def _from_file(path: Path) -> _AtHand:
    try:
        text = read_plain_text(path)
    except InputError as error:
        return _AtHand(str(path), None, str(error))
    return (
        _AtHand(str(path), SourceIndex(text))
        if text.strip()
        else _AtHand(str(path), None, f"{path} has no text")
    )


def _item(claim: Sentence, at_hand: Mapping[str, _AtHand]) -> Item:
    sources = {key: at_hand[key] for key in claim.cites if key in at_hand}
    readable = [(key, each.source) for key, each in sources.items() if each.source]
    passages = {key: source.passage(claim.text) for key, source in readable[: limits.SOURCES_PER_CLAIM]}
    if len(claim.cites) > 1:
        passages = {key: f"[{key}] {passage}" for key, passage in passages.items()}
    caveat = [ABSTRACT_ONLY] if any(sources[key].origin == _ABSTRACT for key in passages) else []
    return Item(
        Work("", "claim/cited", output=claim.text, source="\n\n".join([*caveat, *passages.values()]) or None),
        claim.location,
        Kind.CLAIM,
        findings=tuple(
            Finding(
                "source",
                ProbeResult.UNKNOWN if passages else ProbeResult.SUSPECTS,
                f"not read: {each.problem}",
            )
            for each in sources.values()
            if each.problem
        ),
        subject=ClaimSubject(claim.text, claim.cites, {key: sources[key].origin for key in passages}),
    )
