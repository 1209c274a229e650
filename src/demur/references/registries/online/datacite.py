from collections.abc import Sequence

from demur.core.items import Json
from demur.references.csl import record_from_csl
from demur.references.registries.online.service import (
    Found,
    Resolver,
    breaks_list,
    read_each,
)


class DataCite(Resolver):
    name = "DataCite"

    async def resolve(self, dois: Sequence[str]) -> Found:
        if breaks_list(dois[0]):
            answer = await self.get_json(f"dois/{dois[0]}", {}, may_lack=True)
            entries = [answer["data"]] if answer is not None else []
        else:
            entries = (await self.get_json("dois", {"ids": ",".join(dois), "page[size]": len(dois)}))["data"]
        return read_each(entries, lambda entry: record_from_csl(self.name, _as_csl(entry["attributes"])))


def _as_csl(work: Json) -> Json:
    titles, descriptions = work["titles"], work.get("descriptions") or ()
    return {
        "DOI": work["doi"],
        "type": (work.get("types") or {}).get("resourceTypeGeneral", "").lower(),
        "title": [title["title"] for title in titles if title.get("titleType") != "Subtitle"],
        "subtitle": [title["title"] for title in titles if title.get("titleType") == "Subtitle"],
        "author": [creator.get("name") or creator["familyName"] for creator in work["creators"]],
        "issued": work.get("publicationYear"),
        "container-title": (work.get("container") or {}).get("title"),
        "abstract": [
            one.get("description") or "" for one in descriptions if one.get("descriptionType") == "Abstract"
        ],
    }
