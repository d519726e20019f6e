"""The part of developments that runs in intake, where the parse and the sentence encoder are."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from agents.core.inputs import ParsedPost
from agents.developments.analysis import DevelopmentsConfig
from agents.developments.facts import denied_in, highlights, tolls_in
from agents.developments.lead import Opening
from agents.developments.model import Model, load, packed
from agents.developments.records import ArticleFeatures
from agents.developments.signals import form_of, major_signals, report_signals
from agents.text.encoder import encoder
from agents.text.linear import sigmoid

Encode = Callable[[str], NDArray[np.float32]]


def extract(parsed: ParsedPost, config: DevelopmentsConfig) -> ArticleFeatures | None:
    """The result is None for a tweet."""
    if parsed.post.kind != "article" or not parsed.body.sentences:
        return None
    if parsed.body.lang != "en" or not any(parsed.body.tags):
        titled = bool(parsed.title and parsed.title.words)
        return ArticleFeatures(headline_tells=titled, highlights=highlights(parsed, 0))
    return english_features(parsed, encoder(config.cache).encode, load(config.developments_model))


def english_features(parsed: ParsedPost, encode: Encode, model: Model) -> ArticleFeatures:
    opening = Opening(parsed)
    vector = packed(encode(opening.gist))
    opinions = [sentence.opinion for sentence in parsed.sentences]
    report = model.report[form_of(parsed)].logit(report_signals(opening, opinions), vector)
    return ArticleFeatures(
        vector=vector,
        report=round(sigmoid(report), 3),
        major=round(model.major.logit(major_signals(opening), vector), 3),
        lead=opening.lead,
        highlights=highlights(parsed, opening.lead),
        headline_tells=opening.headline_tells,
        day=opening.day,
        verbs=opening.verbs,
        tolls=tolls_in(opening),
        denied=denied_in(opening),
    )
