"""The part of opinion that runs in intake."""

from agents.core.inputs import ParsedPost
from agents.opinion.config import OpinionConfig
from agents.opinion.records import OpinionFeatures
from agents.opinion.sentiment import own_classifier, shipped_classifier


def extract(parsed: ParsedPost, config: OpinionConfig) -> OpinionFeatures | None:
    """None for articles, and for languages that have no model."""
    if parsed.post.kind != "tweet":
        return None
    lang = parsed.body.lang
    classifier = own_classifier(lang, config.opinion_models) or (
        shipped_classifier(lang) if parsed.enabled else None
    )
    return OpinionFeatures([round(x, 4) for x in classifier.logits(parsed.body.text)]) if classifier else None
