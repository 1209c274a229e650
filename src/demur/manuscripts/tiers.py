"""Which references deserve a second model: all that carry weight or changed, and a sample of the rest."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction

from demur.core.manuscript import Manuscript, Reference, Sentence
from demur.core.subjects import Tier
from demur.manuscripts.impact import Impact, impacts


@dataclass(frozen=True, slots=True)
class Sampling:
    share: float
    least: int
    most: int
    seed: int
    occasion: str = ""
    """It is new in each run, and makes the final gate draw afresh."""

    def size(self, remainder: int) -> int:
        # In floating point, 7% of 100 would round up to 8.
        wanted = math.ceil(Fraction(str(self.share)) * remainder)
        return min(remainder, self.most, max(self.least, wanted))

    def draw(self, names: Mapping[str, str], *salt: str) -> set[str]:
        """Draws keys by a seeded hash of their names, so that the order of the list plays no part."""
        ranked = sorted(names, key=lambda key: (_digest(str(self.seed), *salt, names[key]), key))
        return set(ranked[: self.size(len(names))])


@dataclass(frozen=True, slots=True)
class Placement:
    tier: Tier | None = None
    reasons: tuple[str, ...] = ()


def citing_sentences(manuscript: Manuscript) -> dict[str, list[Sentence]]:
    citing: dict[str, list[Sentence]] = {reference.key: [] for reference in manuscript.references}
    for sentence in manuscript.sentences:
        for key in dict.fromkeys(sentence.cites):
            if key in citing:
                citing[key].append(sentence)
    return citing


def marked_keys(manuscript: Manuscript, mark: str) -> set[str]:
    """The references that a user means by a citation key, or by some words of a citing sentence."""
    keys = {reference.key for reference in manuscript.references}
    if named := {key for key in keys if key.casefold() == mark.strip("[@] ").casefold()}:
        return named
    words = _wording(mark)
    sentences = (sentence for sentence in manuscript.sentences if words and words in _wording(sentence.text))
    return keys & {key for sentence in sentences for key in sentence.cites}


def fingerprints(manuscript: Manuscript) -> set[str]:
    """All that a later run needs in order to tell which entries and claims are new or changed."""
    entries = {reference.key: _entry_print(reference) for reference in manuscript.references}
    claims = {
        _claim_print(entries[key], sentence)
        for key, sentences in citing_sentences(manuscript).items()
        for sentence in sentences
    }
    return {*entries.values(), *claims}


def place(
    manuscript: Manuscript, sampling: Sampling, marks: Mapping[Impact, Set[str]], earlier: Set[str] | None
) -> dict[str, Placement]:
    """One tier for each reference. The fingerprints of an `earlier` version make this the final gate."""
    citing = citing_sentences(manuscript)
    weights = _weights(manuscript, marks)
    placed = {}
    for reference in manuscript.references:
        key = reference.key
        if shown := weights.get(key):
            reasons = tuple(f"{impact}: {shown[impact]}" for impact in Impact if impact in shown)
            placed[key] = Placement(Tier.HIGH_IMPACT, reasons)
        elif earlier is not None and (change := _change(reference, citing[key], earlier)):
            placed[key] = Placement(Tier.NEW_CHANGED, (change,))
    # Drawing by an entry's number would pick the same places in every paper.
    remainder = {
        reference.key: _entry_print(reference) if reference.key.isdecimal() else reference.key
        for reference in manuscript.references
        if reference.key not in placed
    }
    drawn = sampling.draw(remainder, *(() if earlier is None else (Tier.CONTROL, sampling.occasion)))
    how = "drawn afresh" if earlier is not None and sampling.occasion else f"with seed {sampling.seed}"
    sampled = Placement(
        Tier.RANDOM if earlier is None else Tier.CONTROL,
        (f"sampled: {len(drawn)} of the {len(remainder)} in no other tier, {how}",),
    )
    return {key: placed.get(key, sampled if key in drawn else Placement()) for key in citing}


def _weights(manuscript: Manuscript, marks: Mapping[Impact, Set[str]]) -> dict[str, dict[Impact, str]]:
    """For each key, the first evidence of each kind of impact."""
    weights: dict[str, dict[Impact, str]] = defaultdict(dict)
    for impact, keys in marks.items():
        for key in keys:
            weights[key][impact] = "marked by the user"
    for sentence in manuscript.sentences:
        found = impacts(sentence) if sentence.cites else {}
        for key in sentence.cites:
            weights[key] = found | weights[key]
    return weights


def _change(reference: Reference, citing: Sequence[Sentence], earlier: Set[str]) -> str | None:
    entry = _entry_print(reference)
    if entry not in earlier:
        return "the entry is new or changed"
    changed = next((sentence for sentence in citing if _claim_print(entry, sentence) not in earlier), None)
    return f"the claim at {changed.location} is new or changed" if changed else None


def _entry_print(reference: Reference) -> str:
    """Without the key, since one added entry renumbers a whole list."""
    text = re.sub(r"^\W*\d+[\].)]\s", "", reference.text)
    return _digest(_wording(text), reference.doi or "", reference.url or "")


def _claim_print(entry: str, sentence: Sentence) -> str:
    return _digest(entry, _wording(sentence.text))


def _wording(text: str) -> str:
    return " ".join(re.findall(r"[-−]?\d+(?:\.\d+)?|\w+|[<>≤≥%]", text.casefold()))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
