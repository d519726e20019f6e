"""The part of depth that runs in intake, where the parse is."""

from agents.core.inputs import ParsedPost
from agents.depth.explanatory import explanatory
from agents.depth.records import CORROBORATING_SENTENCES, DepthConfig, DepthFeatures
from agents.depth.rules import RULES, broken_rules
from agents.depth.terms import terms_of
from agents.parsed import Parsed, Span
from agents.text import negation

MAX_TWEET_TERMS = 100
_CLUSTERED = frozenset(("NOUN", "PROPN", "NUM", "VERB"))


def extract(parsed: ParsedPost, config: DepthConfig) -> DepthFeatures | None:
    body = parsed.body
    if parsed.reference:
        return DepthFeatures(sentences=[" ".join(terms_of(body.terms(s), body.lang)) for s in body.sentences])
    if parsed.post.kind == "tweet":
        return _of_tweet(body)
    if body.lang not in RULES:
        return None
    sentences = list(enumerate(body.sentences[:CORROBORATING_SENTENCES]))
    return DepthFeatures(
        denials=[i for i, sentence in sentences if negation.denies(body, sentence)],
        negations=[i for i, sentence in sentences if negation.negates(body, sentence)],
    )


def _of_tweet(body: Parsed) -> DepthFeatures:
    def joined(lemmas: list[str]) -> str:
        return " ".join(terms_of(lemmas, body.lang)[:MAX_TWEET_TERMS])

    features = DepthFeatures(terms=joined(body.terms(Span(0, len(body.words)))))
    if (broken := broken_rules(body)) is not None:
        tokens = zip(body.lemmas, body.pos, body.stop, strict=True)
        features.broken_rules, features.explanatory = broken, explanatory(body, broken)
        features.nouns_and_verbs = joined(
            [lemma for lemma, pos, stop in tokens if pos in _CLUSTERED and not stop]
        )
        features.negated = joined(negation.negated_lemmas(body))
        features.denials = [i for i, sentence in enumerate(body.sentences) if negation.denies(body, sentence)]
    return features
