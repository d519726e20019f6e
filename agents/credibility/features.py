"""The part of credibility that runs in intake, where the parse is."""

from agents.core.inputs import ParsedPost
from agents.credibility.analysis import CredibilityConfig
from agents.credibility.bias_words import bias_words
from agents.credibility.model import style_model
from agents.credibility.orientation import phrases
from agents.credibility.records import CredibilityFeatures, Style
from agents.credibility.sentiwordnet import lexicon
from agents.credibility.wires import credited_agency
from agents.credibility.wording import wordings
from agents.parsed import Parsed, Span


def extract(parsed: ParsedPost, config: CredibilityConfig) -> CredibilityFeatures | None:
    """Score each sentence. The result is None unless the text is English and has part-of-speech tags."""
    body, article = parsed.body, parsed.post.kind == "article"
    if body.lang != "en" or not any(body.tags):
        return None
    model = style_model()
    finder = bias_words(model.loaded)
    features = CredibilityFeatures([], [], [], credited_agency(body.text) if article else None)
    found = phrases(body) if article else ([] for _ in body.sentences)
    is_word = [word[0].isalnum() for word in body.words]
    for span, wording, its_phrases in zip(body.sentences, wordings(body), found, strict=True):
        words = sum(is_word[span.start : span.end])
        opinion, bias = model.score(wording) if words and wording.symbols else (None, None)
        spans = finder.find(body, span, wording)
        positivity, negativity, objectivity = relativistic(body, span)
        features.opinions.append(opinion)
        features.biases.append(bias)
        features.styles.append(
            Style(words, wording.paragraph, positivity, negativity, objectivity, spans, its_phrases)
        )
    return features


def relativistic(parsed: Parsed, span: Span) -> tuple[float, float, float] | tuple[None, None, None]:
    """The mean positivity, negativity and objectivity of the content words that SentiWordNet has."""
    words, part = lexicon(), slice(span.start, span.end)
    tokens = zip(parsed.lemmas[part], parsed.pos[part], parsed.stop[part], strict=True)
    known = [s for lemma, pos, stop in tokens if not stop and pos in words and (s := words[pos].get(lemma))]
    if not known:
        return None, None, None
    _, _, positivity, negativity, objectivity = map(sum, zip(*known, strict=True))
    count = len(known)
    return round(positivity / count, 3), round(negativity / count, 3), round(objectivity / count, 3)
