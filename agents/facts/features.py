"""The part of facts that runs in intake, where the parse is."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from agents.core.inputs import ParsedPost
from agents.core.settings import CommonConfig
from agents.facts import states, tolls
from agents.facts.context import is_background
from agents.facts.records import LEAD, Claim, Qualifier
from agents.parsed import Parsed, Span
from agents.text.attribution import different_speakers, speaker_in
from agents.text.foreign_tolls import Toll, foreign_tolls

SENTENCES = 12  # further down, most figures are background
MAX_TOKENS = 70  # a longer sentence is usually a list of headlines
MAX_CLAIMS = 12
MAX_SETTING = 6  # places
_CONTRAST = re.compile(r";|\b(?:but|while|whereas|although|though)\b")


def extract(parsed: ParsedPost, config: CommonConfig) -> list[Claim] | None:
    """The result is None unless it is an article that gives a figure or a state."""
    body, time = parsed.body, parsed.post.time
    if parsed.post.kind == "article" and body.lang != "en":
        return [_claim_of(toll) for toll in foreign_tolls(parsed, config.cache)] or None
    if parsed.post.kind != "article" or body.lang != "en" or not any(body.deps):
        return None
    parts: list[tuple[int | None, Parsed, Span]] = [
        (i, body, s) for i, s in enumerate(body.sentences[:SENTENCES])
    ]
    if parsed.title and parsed.title.words and parsed.post.text:
        parts.append((None, parsed.title, Span(0, len(parsed.title.words))))
    found: dict[tuple[object, ...], Claim] = {}
    for index, text, span in parts:
        claims = list(_claims(text, span))
        if not claims or is_background(text, span, time):
            continue
        # "A quake struck there in 1976. It killed 23,000."
        if index and index > 1 and is_background(body, body.sentences[index - 1], time):
            claims = [claim for claim in claims if claim.change]
        for claim in claims:
            claim.sentence, claim.setting = index, _setting(parsed)
            # An article gives its newest and most general figure first.
            key: tuple[object, ...] = claim.kind, claim.subject, claim.place
            claim.speaker = _speaker(text.quote(span), claim)
            first = found.get(key) or (None if claim.place else _first_of(claim, found))
            if first and first.speaker and claim.speaker and different_speakers(first.speaker, claim.speaker):
                claim.rival, claim.place, key = True, first.place, (*key, "rival")
            same = [
                other for other in found.values() if (other.kind, other.value) == (claim.kind, claim.value)
            ]
            if claim.kind == "state" or not same:
                same = [found.setdefault(key, claim)]
            same[0].headlined |= index is None
    return list(found.values())[:MAX_CLAIMS] or None


def _claim_of(toll: Toll) -> Claim:
    return Claim(
        kind=toll.unit,
        value=toll.value,
        qualifier=cast(Qualifier | None, toll.qualifier),
        shown=f"{toll.qualifier or ''} {toll.value:,.0f}".strip(),
        sentence=toll.sentence,
        span=toll.span,
        headlined=toll.sentence is None,
    )


def _first_of(claim: Claim, found: dict[tuple[object, ...], Claim]) -> Claim | None:
    return next((c for c in found.values() if (c.kind, c.subject) == (claim.kind, claim.subject)), None)


def _speaker(sentence: str, claim: Claim) -> str | None:
    """In "police said 12 died, but the union said 40 did", each figure has a speaker of its own."""
    breaks = [0, *(match.end() for match in _CONTRAST.finditer(sentence)), len(sentence)]
    start, end = next((a, b) for a, b in pairwise(breaks) if claim.span[0] < b)
    return speaker_in(sentence[start:end])


def _setting(parsed: ParsedPost) -> tuple[str, ...]:
    names = (
        tolls.place_name(text, name)
        for text in (parsed.title, parsed.body)
        if text
        for name in text.entities
        if name.label in tolls.PLACES and name.end <= text.sentences[:LEAD][-1].end
    )
    return tuple(dict.fromkeys(names))[:MAX_SETTING]


def _claims(text: Parsed, span: Span) -> Iterator[Claim]:
    if span.end - span.start > MAX_TOKENS:
        return
    lemmas = text.lemmas[span.start : span.end]
    if not tolls.CUES.isdisjoint(lemmas):
        yield from tolls.tolls_in(text, span)
    if not states.CUES.isdisjoint(lemmas):
        for find in (states.votes_in, states.prices_in, states.states_in):
            yield from find(text, span)
