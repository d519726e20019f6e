"""The part of developments that runs in intake, where the parse is."""

from msgspec.structs import replace

from agents.core.inputs import ParsedPost
from agents.developments.analysis import DevelopmentsConfig
from agents.developments.facts import denied_in, highlights, tells_an_end, tolls_in
from agents.developments.model import Model, load
from agents.developments.records import ArticleFeatures, Fact
from agents.developments.signals import form_of, major_signals, report_signals
from agents.text.foreign_tolls import foreign_tolls
from agents.text.lead import Opening, shared_opening
from agents.text.linear import sigmoid


def extract(parsed: ParsedPost, config: DevelopmentsConfig) -> ArticleFeatures | None:
    """The result is None for a tweet."""
    if parsed.post.kind != "article" or not parsed.body.sentences:
        return None
    if not parsed.vector:
        titled = bool(parsed.title and parsed.title.words)
        tolls = [Fact(t.unit, t.value, t.sentence, t.span) for t in foreign_tolls(parsed, config.cache)]
        return ArticleFeatures(headline_tells=titled, highlights=highlights(parsed, 0), tolls=tolls)
    return english_features(parsed, load(config.developments_model))


def english_features(parsed: ParsedPost, model: Model) -> ArticleFeatures:
    opening, vector = shared_opening(parsed), parsed.vector
    opinions = [sentence.opinion for sentence in parsed.sentences]
    report = model.report[form_of(parsed)].logit(report_signals(opening, opinions), vector)
    text_report = report
    if form_of(parsed) == "whole":
        untitled = Opening(replace(parsed, title=None))
        text_report = model.report["untitled"].logit(report_signals(untitled, opinions), vector)
    return ArticleFeatures(
        report=round(sigmoid(report), 3),
        text_report=round(sigmoid(text_report), 3),
        major=round(model.major.logit(major_signals(opening), vector), 3),
        lead=opening.lead,
        highlights=highlights(parsed, opening.lead),
        headline_tells=opening.headline_tells,
        day=opening.day,
        verbs=opening.verbs,
        tolls=tolls_in(opening),
        denied=denied_in(opening),
        ended=tells_an_end(opening),
    )
