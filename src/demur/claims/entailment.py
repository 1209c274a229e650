"""A local model that reads a claim against its source. It is a judge: it may object, and settles nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from demur.core.errors import InputError
from demur.core.evidence import Advice

ADVISER = "local-model"
SURE = 0.9
"""The model objects only when it is this sure on every premise."""
WEIGHTS = (1.92, -0.2, -2.54)
"""They turn `SupportScores.features` into the log-odds of a bad claim. benchmarks/support.py fits them."""

_MOST_TOKENS = 512
_LEAST_CHANCE = 1e-4
_TRIAL_PREMISE = "The library opens at nine on weekdays and is closed on Sundays."
_TRIAL_CLAIMS = ("The library is closed on Sundays.", "The library is open on Sundays.")
_TRIAL_MARGIN = 0.5


@dataclass(frozen=True, slots=True)
class SupportScores:
    support: float
    """The chance of support, from the premise that supports the claim best."""
    contradiction: float | None
    """The chance of contradiction, from the premise that contradicts it least. Two labels give none."""
    overlap: float
    """The share of the claim's words that the passage holds. On citations it tells as much as a model."""

    @property
    def features(self) -> tuple[float, float, float]:
        chance = min(max(self.support, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
        return 1.0, math.log(chance / (1 - chance)), self.overlap

    def advice(self, weights: Sequence[float] = WEIGHTS, *, whole_source: bool = True) -> Advice:
        """Lack of support is an objection only from a two-label checker, and only against a whole source."""
        log_odds = sum(weight * feature for weight, feature in zip(weights, self.features, strict=True))
        scores = f"support {self.support:.2f}, word overlap {self.overlap:.2f}"
        if self.contradiction is None:
            objects = whole_source and 1 - self.support >= SURE
            view = "the source does not appear to support the claim" if objects else "no clear objection"
        else:
            objects = self.contradiction >= SURE
            view = "the source appears to contradict the claim" if objects else "no clear contradiction"
            scores += f", contradiction {self.contradiction:.2f}"
        risk = 1 / (1 + math.exp(-log_odds))
        return Advice(ADVISER, objects, f"{view} ({scores})", max(risk, SURE) if objects else risk)


class EntailmentModel:
    """A `transformers` classifier of pairs: an entailment model, or a two-label checker such as MiniCheck."""

    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise InputError("the local model needs demur's `local` extra") from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            # Half precision is many times slower on most CPUs.
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32
            ).requires_grad_(False)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"the entailment model {name} could not be loaded: {cause}") from error
        labels = {label.lower(): place for place, label in self._model.config.id2label.items()}
        self._contradiction: int | None = None
        if len(labels) == 2:
            self._support = self._supporting_label(name)
        elif {"entailment", "contradiction"} <= labels.keys():
            self._support, self._contradiction = labels["entailment"], labels["contradiction"]
        else:
            raise InputError(f"{name} must have two labels, or ones called entailment and contradiction")

    def read(self, claim: str, premises: Sequence[str], overlap: float) -> SupportScores:
        """Reads one premise at a time: on a CPU, padding a batch costs more than it saves."""
        chances = [self._chances(premise, claim) for premise in dict.fromkeys(premises)]
        against = None if self._contradiction is None else min(one[self._contradiction] for one in chances)
        return SupportScores(max(one[self._support] for one in chances), against, overlap)

    def _chances(self, premise: str, claim: str) -> list[float]:
        pair = self._tokenizer(premise, claim, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        return list(self._model(**pair).logits[0].softmax(-1).tolist())

    def _supporting_label(self, name: str) -> int:
        """Checkers name and order their labels as they please, so a plain example shows which is which."""
        if_true, if_false = (self._chances(_TRIAL_PREMISE, claim)[1] for claim in _TRIAL_CLAIMS)
        if abs(if_true - if_false) < _TRIAL_MARGIN:
            raise InputError(
                f"{name} does not tell a plainly supported claim from its opposite; "
                "it must be a classifier that was trained on pairs of a source and a claim"
            )
        return int(if_true > if_false)
