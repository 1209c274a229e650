"""Has another model look up, blind, each reference that the tiers select."""

import asyncio
from collections import Counter
from dataclasses import replace

from pydantic import TypeAdapter

from demur.codec import content_key
from demur.core.evidence import Advice
from demur.core.items import Item
from demur.core.subjects import ReferenceSubject, Tier
from demur.crossmodel.grounding import BlindReference, CrossVerdict, Lookup, disagrees
from demur.crossmodel.lookup import lookup_request, read_lookup, search_barred, search_terms
from demur.crossmodel.models import cross_model, status_warning
from demur.judges.calls import Finish
from demur.judges.client import ModelClient
from demur.masking import Masker
from demur.workspace import Workspace

CONTENT = "references and the sentences that cite them"
_KEPT = TypeAdapter(Lookup)


async def cross_check(
    items: list[Item], workspace: Workspace, judge: str | None, *, fresh: bool = False
) -> tuple[list[Item], list[str]]:
    """Gives the items, with the model's word on the selected references, and notes for the report."""
    model = cross_model(workspace.config, judge, workspace.tell)
    tiered = {
        at: item.subject
        for at, item in enumerate(items)
        if isinstance(item.subject, ReferenceSubject) and item.subject.tier
    }
    if model is None or not tiered:
        return items, []
    masker = Masker(workspace.config)
    selected = {at: _cited(reference, masker) for at, reference in tiered.items()}
    # Under a cap, the calls go to the references that matter most.
    order = sorted(selected, key=lambda at: tiered[at].tier in (Tier.RANDOM, Tier.CONTROL))
    distinct = list(dict.fromkeys(selected[at] for at in order))
    async with ModelClient(model, workspace.outbound, CONTENT) as client:
        if barred := search_barred(client):
            return items, [f"No reference was cross-checked: {barred}"]
        if terms := search_terms(client):
            workspace.tell(terms)
        # CONTROL is there to catch what has changed out in the world, which a stored answer cannot show.
        anew = {selected[at] for at in selected if fresh or tiered[at].tier is Tier.CONTROL}
        results = await asyncio.gather(
            *(_look_up(cited, client, workspace, anew=cited in anew) for cited in distinct)
        )
    found = dict(zip(distinct, results, strict=True))
    checked = list(items)
    for at, cited in selected.items():
        if isinstance(lookup := found[cited], Lookup):
            checked[at] = _advised(items[at], tiered[at], lookup, model.model)
    notes = _notes([found[cited] for cited in selected.values()], model.model)
    return checked, [*notes, *filter(None, [status_warning(workspace, model)])]


def _cited(reference: ReferenceSubject, masker: Masker) -> BlindReference:
    citing = tuple(masker.mask(sentence.text) for sentence in reference.citing)
    return BlindReference(masker.mask(reference.text), reference.title, reference.doi, citing)


async def _look_up(
    cited: BlindReference, client: ModelClient, workspace: Workspace, *, anew: bool
) -> Lookup | str:
    """Gives the look-up, or else the reason why the model was not asked."""
    request = lookup_request(cited, client)
    key = content_key("lookup", client.identity, request.text, cited.title or "", cited.doi or "")
    kept = {} if anew else workspace.ledger.replies.reusable([key])
    if kept and _is_final(lookup := _KEPT.validate_python(kept[key]), client):
        return lookup
    reply = await client.ask(request)
    if reply.finish.unsent:
        return reply.problem
    lookup = read_lookup(cited, reply, client)
    await workspace.ledger.replies.keep(key, lookup, reusable=reply.finish is Finish.OK)
    return lookup


def _is_final(lookup: Lookup, client: ModelClient) -> bool:
    """A model that can search and did not may well do so the next time."""
    return lookup.verdict.counts or not client.endpoint.grounded


def _advised(item: Item, reference: ReferenceSubject, lookup: Lookup, model: str) -> Item:
    objects = disagrees(reference.status, lookup.verdict)
    tag = "[CROSS-MODEL-DISAGREEMENT] " if objects else ""
    said = ": ".join(filter(None, [lookup.verdict.replace("_", " "), lookup.why]))
    advice = Advice(model, objects, " ".join([f"{tag}{said}", *lookup.sources]), float(objects))
    return replace(
        item, subject=replace(reference, cross_model=lookup.verdict.value), advice=(*item.advice, advice)
    )


def _notes(results: list[Lookup | str], model: str) -> list[str]:
    def share(count: int) -> str:
        return f"{count} of {len(results)} selected references"

    lookups = [result for result in results if isinstance(result, Lookup)]
    unasked = Counter(result for result in results if isinstance(result, str))
    errors = [lookup.why for lookup in lookups if lookup.verdict is CrossVerdict.ERROR]
    unsearched = Counter(lookup.why for lookup in lookups if lookup.verdict is CrossVerdict.NOT_SEARCHED)
    return [
        *(f"{model} was not asked about {share(count)}: {why}." for why, count in unasked.items()),
        *(f"[CROSS-MODEL-ERROR: {why}] {share(len(errors))} have no second opinion." for why in errors[:1]),
        *(f"{model}'s word on {share(count)} does not count: {why}." for why, count in unsearched.items()),
    ]
