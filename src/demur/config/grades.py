"""`[grades]`: which values of an imported grader pass."""

from typing import Annotated

from pydantic import AfterValidator

from demur.core.grades import IGNORE, THRESHOLD


def _checked(rule: str) -> str:
    rule = rule.strip()
    if not THRESHOLD.fullmatch(rule) and not rule[:1].isalpha():
        raise ValueError(f'write a comparison such as ">= 0.8", the label that passes, or "{IGNORE}"')
    return rule


GradeRule = Annotated[str, AfterValidator(_checked)]
