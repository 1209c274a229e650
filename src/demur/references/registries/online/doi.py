"""doi.org alone can say that a DOI does not exist. It also leads to the smaller agencies' records."""

from collections.abc import Sequence

import orjson

from demur.references.matching.records import Record
from demur.references.registries.csl import record_from_csl
from demur.references.registries.online.service import Resolver, breaks_list

_CSL = "application/vnd.citationstyles.csl+json"
_HANDLE_EXISTS = {1: True, 200: True, 100: False}
_NO_SUCH_DOI = {"DOI does not exist": False, "Invalid DOI": False}


class DoiOrg(Resolver):
    """Gives a bare record for each DOI that is registered."""

    name = "doi.org"

    async def resolve(self, dois: Sequence[str]) -> list[Record]:
        if breaks_list(dois[0]):
            answer = await self.get_json(f"api/handles/{dois[0]}", {}, may_lack=True)
            exist = [answer is not None and _HANDLE_EXISTS[answer["responseCode"]]]
        else:
            entries = await self.get_json(f"doiRA/{','.join(dois)}", {})
            by_doi = {entry["DOI"].lower(): entry for entry in entries}
            exist = ["RA" in by_doi[doi] or _NO_SUCH_DOI[by_doi[doi]["status"]] for doi in dois]
        return [Record(self.name, doi, doi=doi) for doi, exists in zip(dois, exist, strict=True) if exists]


class Agencies(Resolver):
    """Asks doi.org for a record, and is sent on to whichever agency holds it."""

    name = "the DOI's agency"
    batch = 1
    refers_on = True

    async def resolve(self, dois: Sequence[str]) -> list[Record]:
        body = await self.get(dois[0], {}, _CSL, may_lack=True)
        return [] if body is None else [record_from_csl(DoiOrg.name, orjson.loads(body))]
