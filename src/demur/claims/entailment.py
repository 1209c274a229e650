"""A local entailment model. It is a judge, so it may object to a claim but never settles one."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.core.errors import InputError
from demur.core.evidence import Advice

ADVISER = "local-model"
SURE = 0.9
"""It objects only when every premise contradicts the claim with this probability."""

_MOST_TOKENS = 512


@dataclass(frozen=True, slots=True)
class Reading:
    entailment: float
    """From the premise that supports the claim best."""
    contradiction: float
    """From the premise that contradicts it least."""

    def advice(self, overlap: float) -> Advice:
        """Word overlap counts for half of the risk, since on real citations it does as well as the model."""
        objects = self.contradiction >= SURE
        risk = self.contradiction if objects else 1 - (self.entailment + overlap) / 2
        view = "the source appears to contradict the claim" if objects else "no clear contradiction"
        scores = f"entailment {self.entailment:.2f}, contradiction {self.contradiction:.2f}"
        return Advice(ADVISER, objects, f"{view} ({scores}, word overlap {overlap:.2f})", risk)


class EntailmentModel:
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
            # Half precision is many times slower on a CPU.
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32
            ).requires_grad_(False)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"the entailment model {name} could not be loaded: {cause}") from error
        labels = {label.lower(): place for place, label in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise InputError(f"{name} has no labels called entailment and contradiction")
        self._entailment, self._contradiction = labels["entailment"], labels["contradiction"]

    def read(self, claim: str, premises: Sequence[str]) -> Reading:
        """One premise at a time: on a CPU, padding a batch costs more than it saves."""
        chances = [self._chances(premise, claim) for premise in dict.fromkeys(premises)]
        return Reading(
            max(chance[self._entailment] for chance in chances),
            min(chance[self._contradiction] for chance in chances),
        )

    def _chances(self, premise: str, claim: str) -> list[float]:
        pair = self._tokenizer(premise, claim, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt")
        return list(self._model(**pair).logits[0].softmax(-1).tolist())
