"""Asks the local entailment model about each claim that has a source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from demur.claims import ABSTRACT_ONLY, is_empty, prose_of
from demur.claims.entailment import EntailmentModel
from demur.claims.passages import SourceIndex, overlap
from demur.config.manuscript import ManuscriptConfig
from demur.core.items import Item

_load = lru_cache(maxsize=1)(EntailmentModel)


def advise(items: Sequence[Item], config: ManuscriptConfig) -> list[Item]:
    """Gives the same items in the same order. The model is loaded only if one of them needs it."""
    return [_advised(item, config.entailment_model) for item in items]


def _advised(item: Item, model: str) -> Item:
    claim, text = prose_of(item.work.output or ""), item.work.source
    if not item.kind.takes_judgement or not claim.strip() or not text or is_empty(text):
        return item
    scores = _load(model).read(claim, *premises_for(claim, text))
    advice = scores.advice(whole_source=not text.startswith(ABSTRACT_ONLY))
    return replace(item, advice=(*item.advice, advice))


def premises_for(claim: str, text: str) -> tuple[list[str], float]:
    """Gives the best sentence and the best window of a source, and the claim's word overlap with the window.

    A long premise can hide a plain match, and one sentence cannot support a claim that draws on several.
    """
    source = SourceIndex(text)
    window = source.window(claim)
    return [source.best_sentence(claim), window], overlap(claim, window)
