"""Asks a model to look one reference up, and weighs its reply."""

import os

from demur.crossmodel.grounding import BlindReference, CrossVerdict, Lookup, Search, weigh
from demur.judges.calls import Finish, Reply, Request
from demur.judges.client import ModelClient
from demur.judges.fencing import FENCE_RULE, fenced

_GEMINI_OPT_IN = "DEMUR_GEMINI_SEARCH"
_GEMINI_TERMS = (
    "Google's terms for Grounding with Google Search (ai.google.dev/gemini-api/terms) restrict storing and "
    "analysing its results, and on the unpaid tier people may read prompts. demur keeps only the verdict; "
    "check that your use is allowed."
)
_MOST_SENTENCES = 3

# Plain text with a sentence, not a schema or one word: those can cost a reply its citations.
_INSTRUCTIONS = f"""\
You check one bibliographic reference. {{method}}

Write exactly one of these words, alone, as the first line of your reply:
VERIFIED if the work exists and its authors, title, year, venue and identifiers are as given;
MISMATCH if the work exists and one of those is wrong;
NOT_FOUND if you find no such work.
Abbreviation, punctuation and citation style are no errors.
Citing sentences only help to identify the work.
Then say in a sentence or two what you found, naming the work's title{{citing}}.
Use none of the three words again.

{FENCE_RULE}"""
_WITH_SEARCH = _INSTRUCTIONS.format(
    method="Search the web for it, even if you think that you know it.",
    citing=" and citing the page of the work itself",
)
_FROM_MEMORY = _INSTRUCTIONS.format(method="Go by what you know.", citing="")


def search_barred(client: ModelClient) -> str | None:
    """Says why a judge on a grounded route may not search."""
    judge = client.judge
    if client.endpoint.grounded and judge.search is False:
        return f"judge {judge.name!r} has search = false"
    if client.endpoint.provider == "google" and not (judge.search or os.environ.get(_GEMINI_OPT_IN) == "1"):
        return f"Gemini searches only with search = true or {_GEMINI_OPT_IN}=1. {_GEMINI_TERMS}"
    return None


def search_terms(client: ModelClient) -> str | None:
    """Says what the user should know before a search."""
    return _GEMINI_TERMS if client.endpoint.provider == "google" else None


def lookup_request(cited: BlindReference, client: ModelClient) -> Request:
    blocks = {"reference": cited.text}
    if cited.citing:
        blocks["citing-sentences"] = "\n".join(cited.citing[:_MOST_SENTENCES])
    grounded = client.endpoint.grounded
    return Request(_WITH_SEARCH if grounded else _FROM_MEMORY, fenced(blocks), search=grounded)


def read_lookup(cited: BlindReference, reply: Reply, client: ModelClient) -> Lookup:
    if reply.finish is not Finish.OK:
        verdict = CrossVerdict.NOT_SEARCHED if reply.finish.unanswered else CrossVerdict.ERROR
        return Lookup(verdict, reply.problem)
    search = Search(reply.queries, reply.sources) if reply.searched else None
    lookup = weigh(cited, reply.text, search, can_search=client.endpoint.grounded)
    if client.endpoint.provider == "google" and lookup.verdict.counts:
        return Lookup(lookup.verdict)
    return lookup


def misfired(reply: Reply) -> bool:
    """The response lacks what its API always gave: an ending, text, or the search behind a citation."""
    broken = not reply.text.strip() or (bool(reply.sources) and not reply.searched)
    return reply.finish is Finish.MALFORMED or (reply.finish is Finish.OK and broken)
