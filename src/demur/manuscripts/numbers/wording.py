"""What English says about which way a number moved, and which way is better."""

import re
from enum import Enum

RISE = (
    r"(?:increas(?:e[sd]?|ing)|ra?is(?:e[sdn]?|ing)|rose|gr[eo]w(?:s|n|th|ing)?|climb(?:s|ed)?|jump(?:s|ed)?"
    r"|higher)"
)
FALL = (
    r"(?:decreas(?:e[sd]?|ing)|reduc(?:e[sd]?|ing|tions?)|drop(?:s|ped|ping)?|declin(?:e[sd]?|ing)"
    r"|fall(?:s|en|ing)?|fell|lower(?:s|ed|ing)?|shr[ia]nks?|cuts?|fewer)"
)
BETTER = r"(?:improv(?:e[sd]?|ing|ements?)|better)"
WORSE = r"(?:worse(?:n(?:s|ed|ing))?|degrad(?:e[sd]?|ation)|deteriorat(?:e[sd]?|ion))"
MOVEMENT = (
    rf"(?:{RISE}|{FALL}|{BETTER}|{WORSE}|gains?|boost(?:s|ed)?|chang(?:e[sd]?)|speed-?ups?|faster|savings?)"
)
SETTING = (
    r"(?:learning rate|lr|batch(?: size)?|dropout|decay|momentum|temperature|seeds?|epochs?|layers?|heads"
    r"|dimensions?|probability|threshold|param(?:eter)?s|hyper-?parameters?|alpha|beta|lambda|epsilon|[α-ω]"
    r"|confidence|CI|split|significance|percentile|GPUs?|years?)"
)

_LOWER_IS_BETTER = (
    r"loss(?:es)?|errors?|divergence|perplexity|latency|mortality|r?mse|mae|mape|fid|wer|nll|regret"
    r"|runtime|(?:training|inference|running|response|reaction) times?"
)
_HIGHER_IS_BETTER = (
    r"acc(?:uracy|uracies)?|f1|auc|auroc|bleu|rouge|precision|recall|throughput|psnr|ssim|success rate"
)
METRIC = re.compile(rf"\b(?:(?P<lower>{_LOWER_IS_BETTER})|{_HIGHER_IS_BETTER})\b", re.I)
_TURNED = re.compile(
    r"\b(?:weight|hearing|negative|gap|reduction in|steps to|time to|attack)\b|-free\b"
    r"|\w (?:detection|correction|recovery|prediction|variance|drop|degradation)\b"
    r"(?! (?:acc|err|loss|rec|prec))"
    rf"|\d ?%(?! (?:relative )?{BETTER})",
    re.I,
)


class Way(Enum):
    UP = 1
    DOWN = -1

    @property
    def opposite(self) -> "Way":
        return Way(-self.value)


def way_of(word: str) -> Way | None:
    if re.fullmatch(f"{RISE}|up", word, re.I):
        return Way.UP
    return Way.DOWN if re.fullmatch(f"{FALL}|down", word, re.I) else None


def better_way(text: str) -> Way | None:
    """Which way is better for the measures that the text names, if they agree."""
    if ("↑" in text) != ("↓" in text):
        return Way.UP if "↑" in text else Way.DOWN
    ways = {Way.DOWN if found["lower"] else Way.UP for found in METRIC.finditer(text)}
    return ways.pop() if len(ways) == 1 and not _TURNED.search(text) else None


def words(text: str) -> tuple[str, ...]:
    """One spelling for a name, so that run_05 is Run 5, and valAcc is val-acc."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()
    return tuple(word.lstrip("0") or "0" for word in re.findall(r"[^\W\d_]+|\d+", spaced))


def label_words(label: str) -> tuple[str, ...]:
    """Without a unit in brackets at the end."""
    return words(re.sub(r"\s[(\[][^\d()\[\]]{1,12}[)\]]\W*$", "", label))


def metrics_in(text: str) -> set[tuple[str, ...]]:
    """The well-known measures that a label or a caption names, each as a sentence would spell it."""
    return {words(found[0]) for found in METRIC.finditer(re.sub(r"(?i)\bacc\b", "accuracy", text))}
