"""The languages that have a model."""

from typing import Any

from agents.intake.config import IntakeConfig
from agents.intake.languages import WITH_MODELS, enabled, language, own_pipelines


def languages(config: IntakeConfig) -> list[dict[str, Any]]:
    """Each has `lang`, `name`, `enabled`, `model`, and for a model of ours `megabytes` and `licence`."""
    in_use, own = enabled(config), own_pipelines(config)
    rows = []
    for code in WITH_MODELS | own:
        rules = language(code)
        model = None if code in own else rules.model
        rows.append(
            {
                "lang": code,
                "name": rules.name or None,
                "enabled": code in own or code in in_use,
                "model": model.name if model else own[code],
                "megabytes": model.megabytes if model else None,
                "licence": model.licence if model else None,
            }
        )
    return rows
