from demur.config.base import ConfigPath, Section


class ManuscriptConfig(Section):
    results: ConfigPath | None = None
    sources: ConfigPath | None = None
