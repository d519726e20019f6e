"""Extracts each sentence's `Shape` from the parse. This part of novelty runs in intake."""

import re

from agents.core.inputs import ParsedPost
from agents.novelty import english
from agents.novelty import records as is_
from agents.novelty.analysis import NoveltyConfig
from agents.novelty.records import NoveltyFeatures, Shape
from agents.parsed import Parsed, Span
from agents.text.figures import figures_in
from agents.text.lead import shared_opening
from agents.text.negation import UNASSERTING, denied_terms
from agents.text.speech import QUOTATION_MARKS, REPORTING
from agents.text.statements import ENDED, FINITE, is_caption, refers_back
from agents.text.turns import TURNS

_HAPPENED = frozenset(("VBD", "VBN", "VBZ", "VBP"))
_MAIN = frozenset(("ROOT", "ccomp"))
_OPENS_CLAUSE = frozenset(("VBD", "MD", "VBZ", "WP", "WDT", "WRB", ","))
_NO_EVENT = is_.BACKGROUND | is_.QUESTION
_TURN_VERBS = frozenset(TURNS)
_UNREAL = UNASSERTING | {"be", "will", "would", "could", "should", "may", "might", "until", "once"}
_LOOKS_BACK = re.compile(r"\b(?:[Ll]ast (?:year|month)|[Ii]n (?:19|20)\d\d|earlier this year)\b")
_MAY_LOOK_BACK = re.compile(" (?:year|month|19|20)")  # far quicker, since it starts with one fixed character
_FLAT = is_.UNASSERTED | is_.QUESTION | is_.PERSONAL


def extract(parsed: ParsedPost, config: NoveltyConfig) -> NoveltyFeatures | None:
    shapes = [_shape(parsed.body, span) for span in parsed.body.sentences]
    return NoveltyFeatures(shapes, shared_opening(parsed).lead if parsed.vector else 0)


def _shape(body: Parsed, span: Span) -> Shape:
    text, lemmas = body.quote(span), set(body.lemmas[span.start : span.end])
    spaced = text.split()
    traits = (
        is_.ENDED * bool(ENDED.search(text[-5:]))
        | is_.QUESTION * ("?" in text[-3:] or "？" in text[-3:])
        | is_.QUOTE * (text[0] in QUOTATION_MARKS or sum(map(text.count, QUOTATION_MARKS)) % 2)
        | (_english_traits(body, span, text, lemmas) if body.lang == "en" else is_.CLAUSE | is_.PAST)
    )
    negated = traits & _FLAT == is_.UNASSERTED
    turns = _turns(body, span) if body.lang == "en" and not _TURN_VERBS.isdisjoint(lemmas) else []
    return Shape(
        traits,
        # Where words have no spaces between them, tokens stand in.
        words=max(len(spaced), (span.end - span.start) // 2),
        capitals=sum(map(str.istitle, spaced)) + sum(map(str.isupper, spaced)),
        figures=figures_in(body, span, text, lemmas),
        denied=denied_terms(body, span) if negated else [],
        turns=[TURNS[body.lemmas[i]] for i in turns],
        main_turn=bool(turns) and _is_main(body, span, turns[0]) and not traits & _NO_EVENT,
    )


def _english_traits(body: Parsed, span: Span, text: str, lemmas: set[str]) -> int:
    tags = set(body.tags[span.start : span.end])
    looks_back = bool(_MAY_LOOK_BACK.search(text) and _LOOKS_BACK.search(text))
    return (
        is_.CLAUSE * (not FINITE.isdisjoint(tags))
        | is_.PAST * ("VBD" in tags)
        | is_.REFERS_BACK * refers_back(body, span)
        | is_.PERSONAL * (not english.FIRST_AND_SECOND_PERSON.isdisjoint(lemmas))
        | is_.CAPTION * is_caption(body, span, text)
        | is_.UNASSERTED * (not UNASSERTING.isdisjoint(lemmas))
        | is_.ATTRIBUTED * (not REPORTING.isdisjoint(lemmas))
        | is_.BACKGROUND * (not english.LONG_AGO.isdisjoint(lemmas) or looks_back)
    )


def _turns(body: Parsed, span: Span) -> list[int]:
    """The verbs that report a turning point as having happened, with main verbs first."""
    found = [
        i
        for i in range(span.start, span.end)
        if body.lemmas[i] in _TURN_VERBS
        and body.tags[i] in _HAPPENED
        and _UNREAL.isdisjoint(map(str.lower, body.words[max(span.start, i - 3) : i]))
    ]
    return sorted(found, key=lambda i: not _is_main(body, span, i))


def _is_main(body: Parsed, span: Span, verb: int) -> bool:
    """The parser often takes a noun such as "strike" for the main verb, so an early verb counts too."""
    before = slice(span.start, verb)
    plain = _OPENS_CLAUSE.isdisjoint(body.tags[before]) and "SCONJ" not in body.pos[before]
    return body.deps[verb] in _MAIN or plain
