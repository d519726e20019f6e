"""The part of novelty that runs in intake, where the parse is."""

import re

from agents.novelty import english
from agents.novelty import records as is_
from agents.novelty.config import NoveltyConfig
from agents.novelty.figures import figures_in
from agents.novelty.records import NoveltyReading, Shape
from agents.parsed import Parsed, ParsedPost, Span

_FINITE = frozenset(("VBD", "VBZ", "VBP", "MD"))
_ENDED = re.compile(r"""[.!?。！？;…]\s?["'”’»)」]*$""")
_LOOKS_BACK = re.compile(r"\b(?:[Ll]ast (?:year|month)|[Ii]n (?:19|20)\d\d|earlier this year)\b")
_QUOTATION_MARKS = '"“”«»「」'
_DENIED_TERMS = 3  # how far a negation reaches
_OPENING_WORDS = 8


def read(parsed: ParsedPost, config: NoveltyConfig) -> NoveltyReading | None:
    return NoveltyReading([_shape(parsed.body, span) for span in parsed.body.sentences])


def _shape(body: Parsed, span: Span) -> Shape:
    text, lemmas = body.quote(span), set(body.lemmas[span.start : span.end])
    spaced = text.split()
    traits = (
        is_.ENDED * bool(_ENDED.search(text[-5:]))
        | is_.QUESTION * ("?" in text[-3:] or "？" in text[-3:])
        | is_.QUOTE * (text[0] in _QUOTATION_MARKS or sum(map(text.count, _QUOTATION_MARKS)) % 2)
        | (_english_traits(body, span, text, lemmas) if body.lang == "en" else is_.CLAUSE | is_.PAST)
    )
    negated = body.lang == "en" and not english.NEGATIONS.isdisjoint(lemmas)
    return Shape(
        traits,
        # Where words have no spaces between them, tokens stand in.
        words=max(len(spaced), (span.end - span.start) // 2),
        capitals=sum(map(str.istitle, spaced)) + sum(map(str.isupper, spaced)),
        figures=figures_in(body, span, text, lemmas),
        denied=_denied(body, span) if negated else [],
    )


def _english_traits(body: Parsed, span: Span, text: str, lemmas: set[str]) -> int:
    tags = set(body.tags[span.start : span.end])
    return (
        is_.CLAUSE * (not _FINITE.isdisjoint(tags))
        | is_.PAST * ("VBD" in tags)
        | is_.LEANS * _leans(body, span)
        | is_.PERSONAL * (not english.FIRST_AND_SECOND_PERSON.isdisjoint(lemmas))
        | is_.ATTRIBUTED * (not english.REPORTING.isdisjoint(lemmas))
        | is_.BACKGROUND * (not english.LONG_AGO.isdisjoint(lemmas) or bool(_LOOKS_BACK.search(text)))
    )


def _leans(body: Parsed, span: Span) -> bool:
    """It opens with a connective, or has a pronoun before anything that the pronoun could stand for."""
    if body.words[span.start].lower() in english.OPENERS:
        return True
    for i in range(span.start, min(span.end, span.start + _OPENING_WORDS)):
        if body.words[i].lower() in english.PRONOUNS:
            return True
        if body.pos[i] in ("PROPN", "NOUN") and body.lemmas[i] not in english.WEEKDAYS:
            return False
    return False


def _denied(body: Parsed, span: Span) -> list[str]:
    denied: list[str] = []
    reach = 0
    for i in range(span.start, span.end):
        lemma = body.lemmas[i]
        if lemma in english.NEGATIONS:
            reach = _DENIED_TERMS
        elif lemma in (",", ";", "but", "only"):
            reach = 0
        elif reach and not body.stop[i] and lemma[0].isalnum() and lemma not in english.FILLER:
            denied.append(lemma)
            reach -= 1
    return denied
