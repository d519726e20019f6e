"""The languages that have a model."""

from msgspec import Struct

from agents.intake.config import IntakeConfig


class LanguageModel(Struct):
    lang: str
    name: str | None
    enabled: bool
    model: str
    megabytes: int | None = None  # this and the next are unknown for a user's own pipeline
    licence: str | None = None


def languages(config: IntakeConfig) -> list[LanguageModel]:
    from agents.intake.languages import WITH_MODELS, enabled, language, own_pipelines

    in_use, own, rows = enabled(config), own_pipelines(config), []
    for code in WITH_MODELS | own:
        name, model = language(code).name or None, language(code).model
        if code in own or not model:
            rows.append(LanguageModel(code, name, True, own[code]))
        else:
            rows.append(LanguageModel(code, name, code in in_use, model.name, model.megabytes, model.licence))
    return rows
