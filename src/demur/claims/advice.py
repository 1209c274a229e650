"""Asks the local entailment model about each claim that has a source."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from demur.claims.base import is_empty
from demur.claims.entailment import EntailmentModel
from demur.claims.passages import SourceIndex, overlap
from demur.config.manuscript import ManuscriptConfig
from demur.core.items import Item

_load = lru_cache(maxsize=1)(EntailmentModel)


def advise(items: Sequence[Item], config: ManuscriptConfig) -> list[Item]:
    """The same items in the same order. The model is loaded only if one of them needs it."""
    return [_advised(item, config.entailment_model) for item in items]


def _advised(item: Item, model: str) -> Item:
    claim, text = item.work.output, item.work.source
    if not item.kind.takes_judgement or not claim or not text or is_empty(text):
        return item
    source = SourceIndex(text)
    window = source.window(claim)
    # A long premise can hide a plain match, and one sentence cannot support a claim that draws on several.
    reading = _load(model).read(claim, [source.best_sentence(claim), window])
    return replace(item, advice=(*item.advice, reading.advice(overlap(claim, window))))
