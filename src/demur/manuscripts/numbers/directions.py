"""What English says about which way a number moved, and which way is better."""

import re
from enum import Enum

RISE = r"""(?x: increas(?:e[sd]?|ing) | ra?is(?:e[sdn]?|ing) | rose | gr[eo]w(?:s|n|th|ing)?
    | climb(?:s|ed)? | jump(?:s|ed)? | higher )"""
FALL = r"""(?x: decreas(?:e[sd]?|ing) | reduc(?:e[sd]?|ing|tions?) | drop(?:s|ped|ping)?
    | declin(?:e[sd]?|ing) | fall(?:s|en|ing)? | fell | lower(?:s|ed|ing)? | shr[ia]nks? | cuts? | fewer )"""
BETTER = r"(?:improv(?:e[sd]?|ing|ements?)|better)"
WORSE = r"(?:worse(?:n(?:s|ed|ing))?|degrad(?:e[sd]?|ation)|deteriorat(?:e[sd]?|ion))"
MOVEMENT = rf"""(?x: {RISE} | {FALL} | {BETTER} | {WORSE}
    | gains? | boost(?:s|ed)? | chang(?:e[sd]?) | speed-?ups? | faster | savings? )"""
SETTING = r"""(?x: learning\srate | lr | batch(?:\ssize)? | dropout | decay | momentum | temperature | seeds?
    | epochs? | layers? | heads | dimensions? | probability | threshold | param(?:eter)?s | hyper-?parameters?
    | alpha | beta | lambda | epsilon | [α-ω] | confidence | CI | split | significance | percentile | GPUs?
    | years? )"""
"""What an experimenter sets, as opposed to what is measured."""

_LOWER_IS_BETTER = r"""(?x: loss(?:es)? | errors? | divergence | perplexity | latency | mortality
    | r?mse | mae | mape | fid | wer | nll | regret | runtime
    | (?:training|inference|running|response|reaction) \s times? )"""
_HIGHER_IS_BETTER = r"""(?x: acc(?:uracy|uracies)? | f1 | auc | auroc | bleu | rouge | precision | recall
    | throughput | psnr | ssim | success\srate )"""
METRIC = re.compile(rf"\b(?:(?P<lower>{_LOWER_IS_BETTER})|{_HIGHER_IS_BETTER})\b", re.I)
_TURNED = re.compile(
    rf"""
      # weight loss
      \b (?: weight | hearing | negative | gap | reduction\sin | steps\sto | time\sto | attack ) \b
    | -free \b                                                                     # error-free
    | \w \s (?: detection | correction | recovery | prediction | variance | drop | degradation ) \b
      (?! \s (?: acc | err | loss | rec | prec ) )                                 # error detection
    | \d \s? % (?! \s (?:relative\s)? {BETTER} )                                   # steps before 99% accuracy
    """,
    re.I | re.X,
)
"""Near a measure's name, these may turn round which way is better."""


class Direction(Enum):
    UP = 1
    DOWN = -1

    @property
    def opposite(self) -> "Direction":
        return Direction(-self.value)


def direction_of(word: str) -> Direction | None:
    if re.fullmatch(f"{RISE}|up", word, re.I):
        return Direction.UP
    return Direction.DOWN if re.fullmatch(f"{FALL}|down", word, re.I) else None


def better_direction(text: str) -> Direction | None:
    """Gives the better direction for the measures that the text names, if they agree."""
    if ("↑" in text) != ("↓" in text):
        return Direction.UP if "↑" in text else Direction.DOWN
    ways = {Direction.DOWN if found["lower"] else Direction.UP for found in METRIC.finditer(text)}
    return ways.pop() if len(ways) == 1 and not _TURNED.search(text) else None
