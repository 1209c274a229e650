"""`[[notify]]`: a command or a webhook to call when something starts to wait or an alarm rises."""

from enum import StrEnum
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, ValidationInfo, field_validator, model_validator

from demur.config.base import Section, config_folder
from demur.config.judges import Variable
from demur.config.programs import find_program, split_command


class NoticeEvent(StrEnum):
    WAITING = "waiting"
    ALARM = "alarm"


def checked_webhook(url: str) -> str:
    """The message never repeats the address, which is often a secret."""
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("a webhook's address starts with http:// or https://")
    return url.strip()


class NotifyConfig(Section):
    run: tuple[str, ...] = ()
    url: str | None = Field(default=None, repr=False)
    url_env: Variable | None = None
    local: bool = False
    events: tuple[NoticeEvent, ...] = Field(default=tuple(NoticeEvent), min_length=1)
    every: float = Field(default=60, gt=0, le=86_400)
    """The seconds for which a running process gathers news before it tells them."""
    include_text: bool = False
    timeout: float = Field(default=10, gt=0, le=600)
    _folder: Path = Path()

    @property
    def folder(self) -> Path:
        """The config's folder, where the command runs."""
        return self._folder

    @field_validator("run", mode="before")
    @classmethod
    def _as_words(cls, command: object) -> object:
        return split_command(command) if isinstance(command, str) else command

    @field_validator("run")
    @classmethod
    def _exists(cls, words: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if words and Path(words[0]).name != words[0]:
            # A bare name is sought only when it is run, since a desktop's program may be absent in CI.
            find_program(words[0], config_folder(info))
        return words

    @field_validator("events", mode="before")
    @classmethod
    def _listed(cls, events: object) -> object:
        return (events,) if isinstance(events, str) else events

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        return checked_webhook(url)

    @model_validator(mode="after")
    def _has_one_recipient(self, info: ValidationInfo) -> Self:
        if sum(map(bool, (self.run, self.url, self.url_env))) != 1:
            raise ValueError("give exactly one of run, url and url_env")
        self._folder = config_folder(info).absolute()
        return self
