"""One live call about a famous paper, to show that a model id works on its grounded route."""

import asyncio

from demur.core.errors import DemurError, InputError
from demur.crossmodel.grounding import BlindReference, CrossVerdict, read_verdict, verdicts_named
from demur.crossmodel.lookup import lookup_request, read_lookup, search_barred, search_terms
from demur.crossmodel.model_status import Smoke, SmokeCheck
from demur.crossmodel.models import judge_for
from demur.judges.calls import Finish, Reply
from demur.judges.client import ModelClient
from demur.workspace import Workspace

FAMOUS_PAPER = BlindReference(
    "Vaswani, A., Shazeer, N., Parmar, N., Uszkoreit, J., Jones, L., Gomez, A. N., Kaiser, L., & "
    "Polosukhin, I. (2017). Attention Is All You Need. Advances in Neural Information Processing Systems. "
    "arXiv:1706.03762.",
    "Attention Is All You Need",
)


def smoke_test(workspace: Workspace, model: str) -> Smoke:
    async def run() -> Smoke:
        async with searcher(workspace, model, "one public reference") as client:
            return await smoke(client, workspace.dry_run)

    return asyncio.run(run())


def searcher(workspace: Workspace, model: str, content: str) -> ModelClient:
    client = ModelClient(judge_for(workspace.config, model), workspace.outbound, content)
    if barred := search_barred(client):
        raise InputError(barred)
    if terms := search_terms(client):
        workspace.tell(terms)
    return client


async def smoke(client: ModelClient, dry_run: bool) -> Smoke:
    """A call that was never made is no result, so it raises."""
    model = client.judge.model
    reply = await client.ask(lookup_request(FAMOUS_PAPER, client))
    if reply.finish.unsent and not dry_run:
        raise DemurError(f"{model} was not called: {reply.problem}")
    if reply.finish is not Finish.OK:
        return Smoke(model, (SmokeCheck("answered", False, reply.problem),))
    return Smoke(model, (SmokeCheck("answered", True, "the reply is complete"), *_checks(client, reply)))


def _checks(client: ModelClient, reply: Reply) -> list[SmokeCheck]:
    judge, lookup = client.judge, read_lookup(FAMOUS_PAPER, reply, client)
    said, echo = read_verdict(reply.text), reply.model or "nothing"
    named = verdicts_named(reply.text) | ({said} if said else set())
    search = "the response shows a completed search" if reply.searched else "the response shows no search"
    verified = lookup.verdict is CrossVerdict.VERIFIED
    checks = [
        SmokeCheck(
            "searched", reply.searched, search if client.endpoint.grounded else "this route is never grounded"
        ),
        SmokeCheck("one_verdict", named == {said}, ", ".join(sorted(named)).upper() or "none"),
        SmokeCheck("verified", verified, "it cites the paper" if verified else lookup.why or lookup.verdict),
        SmokeCheck("model_echo", f"{echo}-".startswith(f"{judge.model}-"), f"the API echoed {echo}"),
    ]
    if judge.reasoning_effort and client.endpoint.provider == "openai":
        same = reply.effort == judge.reasoning_effort
        checks.append(SmokeCheck("effort_echo", same, f"the API echoed {reply.effort or 'nothing'}"))
    return checks
