"""The part of opinion that runs in intake."""

from functools import cache
from pathlib import Path

from agents.config import Config
from agents.intake import languages
from agents.intake.config import IntakeConfig
from agents.opinion.model import Classifier
from agents.opinion.records import OpinionReading
from agents.opinion.sentiment import own_classifier, shipped_classifier
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: Config) -> OpinionReading | None:
    """None for articles, and for languages that have no model."""
    if parsed.post.kind != "tweet":
        return None
    lang = parsed.body.lang
    classifier = own_classifier(lang, config.opinion_models) or _shipped(lang, config.cache, config.languages)
    return OpinionReading([round(x, 4) for x in classifier.logits(parsed.body.text)]) if classifier else None


@cache
def _shipped(lang: str, folder: Path, named: tuple[str, ...]) -> Classifier | None:
    enabled = languages.enabled(IntakeConfig(cache=folder, languages=named))
    return shipped_classifier(lang) if lang in enabled else None
