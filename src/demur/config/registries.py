from typing import Annotated

from pydantic import Field, HttpUrl

from demur.config.base import ConfigPath, Section


class ServiceUrls(Section):
    """Where each service answers. Set one to use a mirror."""

    crossref: HttpUrl = HttpUrl("https://api.crossref.org")
    doi: HttpUrl = HttpUrl("https://doi.org")
    datacite: HttpUrl = HttpUrl("https://api.datacite.org")
    arxiv: HttpUrl = HttpUrl("https://export.arxiv.org")
    openalex: HttpUrl = HttpUrl("https://api.openalex.org")
    dblp: HttpUrl = HttpUrl("https://sparql.dblp.org")


class RegistriesConfig(Section):
    files: tuple[ConfigPath, ...] = ()
    retractions: ConfigPath | None = None
    mailto: Annotated[str, Field(pattern=r"^[!-~]+@[!-~]+$")] | None = None
    """A contact address for the services, which then allow a faster pace."""
    urls: ServiceUrls = Field(default_factory=ServiceUrls)
