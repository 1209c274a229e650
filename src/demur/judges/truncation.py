"""Tells when a server has cut a prompt to fit its context, as Ollama does without a word."""

import re

SMALLEST_CONTEXT = 500
"""A lower count is no context's size. It comes from a server that leaves out what it had cached."""

_FEWEST_CHARS_A_TOKEN = 2
_TOLERANCE = 0.9
_TOKEN_AT_LEAST = re.compile(
    r"""
      [A-Za-z]+        # refund: tokenizers split words, and do not join them
    | [0-9]{1,3}       # 1234567 is three tokens or more
    | [!-/:-@\[-`{-~]{2,}  # "}, though a single mark may join the next word
    | [^\x00-\x7f\W]{4,8}  # возврат, or a few Chinese words
    """,
    re.VERBOSE,
)


def was_cut(prompt: str, counted: int) -> bool:
    """`counted` is the server's own count of the prompt's tokens."""
    if counted < SMALLEST_CONTEXT or len(prompt) < _FEWEST_CHARS_A_TOKEN * counted:
        return False
    # Ollama cuts to the context's size exactly, or to one token less.
    fills_a_context = counted >= 2047 and 1 in (counted.bit_count(), (counted + 1).bit_count())
    return fills_a_context or counted < _TOLERANCE * fewest_tokens(prompt)


def fewest_tokens(text: str) -> int:
    return _TOKEN_AT_LEAST.subn("", text)[1]
