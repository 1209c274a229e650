"""doi.org alone can say that a DOI does not exist. It also leads to the smaller agencies' records."""

from collections.abc import Sequence

import orjson

from demur.outbound.pacing import RequestError
from demur.references.csl import MALFORMED, record_from_csl
from demur.references.matching.records import Record
from demur.references.registries.online.service import (
    Found,
    Resolver,
    UnreadableRecord,
    breaks_list,
)

_CSL = "application/vnd.citationstyles.csl+json"
_HANDLE_EXISTS = {1: True, 200: True, 100: False}
_NO_SUCH_DOI = ("DOI does not exist", "Invalid DOI")


class DoiOrg(Resolver):
    """Gives a bare record for each DOI that is registered."""

    name = "doi.org"

    async def resolve(self, dois: Sequence[str]) -> Found:
        entries = [] if breaks_list(dois[0]) else await self.get_json(f"doiRA/{','.join(dois)}", {})
        by_doi = {str(entry.get("DOI")).lower(): entry for entry in entries}
        found: Found = []
        for doi in dois:
            entry = by_doi.get(doi, {})
            if "RA" in entry:
                found.append(Record(self.name, doi, doi=doi))
            elif entry.get("status") not in _NO_SUCH_DOI:  # Such as "Unknown": it could not tell.
                found += await self._by_handle(doi)
        return found

    async def _by_handle(self, doi: str) -> Found:
        try:
            answer = await self.get_json(f"api/handles/{doi}", {}, may_lack=True)
            exists = answer is not None and _HANDLE_EXISTS[answer["responseCode"]]
        except (RequestError, *MALFORMED):
            return [UnreadableRecord(doi)]
        return [Record(self.name, doi, doi=doi)] if exists else []


class Agencies(Resolver):
    """Asks doi.org for a record, and is sent on to whichever agency holds it."""

    name = "the DOI's agency"
    batch = 1
    refers_on = True

    async def resolve(self, dois: Sequence[str]) -> Found:
        body = await self.get(dois[0], {}, _CSL, may_lack=True)
        return [] if body is None else [record_from_csl(DoiOrg.name, orjson.loads(body))]
