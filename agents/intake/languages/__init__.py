"""Each language's rules, and which languages' models are in use."""

import re
from pathlib import Path

from agents.intake.config import IntakeConfig
from agents.intake.languages.english import English
from agents.intake.languages.greek import Greek
from agents.intake.languages.japanese import Japanese
from agents.intake.languages.language import Language
from agents.intake.languages.russian import Russian
from agents.intake.languages.turkish import Turkish
from stream.errors import Unavailable, UserError

BUILT_IN = "en"
WITH_MODELS: dict[str, type[Language]] = {
    "en": English,
    "tr": Turkish,
    "ru": Russian,
    "el": Greek,
    "ja": Japanese,
}
_ALIASES = {kind.name.lower(): code for code, kind in WITH_MODELS.items()} | {
    "eng": "en", "tur": "tr", "rus": "ru", "ell": "el", "gre": "el", "gr": "el", "jpn": "ja", "jp": "ja",
    "deu": "de", "ger": "de", "fra": "fr", "fre": "fr", "spa": "es", "ita": "it", "por": "pt",
    "nld": "nl", "ara": "ar", "zho": "zh", "chi": "zh", "kor": "ko", "ukr": "uk",
    "in": "id", "iw": "he", "no": "nb",
}  # fmt: skip
# What ISO 639 and X write where there is no one language.
_UNDETERMINED = frozenset(("und", "mul", "mis", "zxx", "art", "unk", "xx", "qam", "qct", "qht", "qme", "qst"))


def language_code(given: str | None) -> str | None:
    """ "en" for "en-US", "EN_gb" or "English". None if `given` names no language."""
    first = re.split("[-_ ,;]", (given or "").strip().lower())[0]
    code = _ALIASES.get(first, first)
    return code if re.fullmatch("[a-z]{2,3}", code) and code not in _UNDETERMINED else None


def language(code: str) -> Language:
    return WITH_MODELS.get(code, Language)(code)


def with_model(given: str) -> str:
    """The code of a language that has a model to enable."""
    if (code := language_code(given)) not in WITH_MODELS:
        raise UserError(
            f"There is no model for {given!r}; there are for {', '.join(WITH_MODELS)}. Other languages are "
            "read without one, or with a spaCy pipeline that you name in NEWSLOOM_PIPELINES."
        )
    assert code
    return code


def enabled(config: IntakeConfig) -> set[str]:
    if not config.languages:
        return {code for code in WITH_MODELS if code == BUILT_IN or _marker(config, code).exists()}
    try:
        return {BUILT_IN, *map(with_model, config.languages)}
    except UserError as error:
        raise Unavailable(f"NEWSLOOM_LANGUAGES is wrong. {error}") from error


def own_pipelines(config: IntakeConfig) -> dict[str, str]:
    pipelines = {}
    for entry in config.pipelines:
        name, _, pipeline = entry.partition("=")
        if not (code := language_code(name)) or not pipeline.strip():
            raise Unavailable(f"NEWSLOOM_PIPELINES has {entry!r}, but needs a form like de=de_core_news_sm.")
        pipelines[code] = pipeline.strip()
    return pipelines


def enable(code: str, config: IntakeConfig) -> None:
    language(code).check_installed()
    language(code).download(config.cache)
    _marker(config, code).parent.mkdir(exist_ok=True)
    _marker(config, code).touch()


def disable(code: str, config: IntakeConfig) -> None:
    _marker(config, code).unlink(missing_ok=True)


def _marker(config: IntakeConfig, code: str) -> Path:
    return config.cache / "enabled-languages" / code
