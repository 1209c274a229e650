from demur.config.base import ConfigPath, Section


class RegistriesConfig(Section):
    files: tuple[ConfigPath, ...] = ()
    retractions: ConfigPath | None = None
    mailto: str | None = None
