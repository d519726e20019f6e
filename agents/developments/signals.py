"""General signs that an English article is a report, and that what it reports is major."""

from collections.abc import Sequence
from math import log
from statistics import fmean

from agents.core.inputs import ParsedPost
from agents.developments.model import Signals
from agents.text.lead import Opening

FORMS = ("whole", "untitled", "headline")
OPINION_SENTENCES = 20
_DETERMINERS = frozenset(("the", "a", "an", "this"))
# Casualties, rulings, votes, changes of office and official acts.
_DECISIVE = frozenset(
    """kill die dead death injure wound shoot shooting attack strike crash explosion blast earthquake flood
    hurricane toll charge indict convict sentence arrest acquit rule ruling verdict guilty plead block
    overturn uphold vote pass approve sign veto elect win ratify reject agree deal resign quit fire oust
    withdraw drop end suspend dismiss appoint nominate announce declare order launch ban impose release
    unveil""".split()
)
_TALK = frozenset(
    "slam blast criticize mock call claim accuse defend urge warn suggest say tweet rip".split()
)
_SURVEY = frozenset(("poll", "survey", "study"))


def form_of(parsed: ParsedPost) -> str:
    """Each form has its own weights, since a missing part would otherwise count as a sign of comment."""
    if not parsed.post.text:
        return "headline"
    return "whole" if parsed.title and parsed.title.words else "untitled"


def report_signals(opening: Opening, opinions: Sequence[float | None]) -> Signals:
    """`opinions` has each sentence's chance of being an opinion."""
    body, words = opening.body, opening.head_words
    known = [opinion for opinion in opinions[:OPINION_SENTENCES] if opinion is not None] or [0.5]
    roots = [at for at in range(opening.spans[:3][-1].end) if body.heads[at] == at]
    return {
        "opinion": fmean(known),
        "opening_opinion": fmean(known[:3]),
        "asks": opening.asks,
        "question_mark": "?" in words,
        "determiner_first": words[0] in _DETERMINERS,
        "personal": opening.personal,
        "stop_words": fmean(opening.head.stop[: len(words)]),
        "headline_length": log(len(words)),
        "recent_day": any(map(opening.is_recent, range(len(opening.spans)))),
        "past_tense": fmean([body.tags[at] in ("VBD", "VBN") for at in roots] or [0]),
        "lead_shares": opening.shared(opening.spans[opening.lead]) / max(len(opening.head_terms), 1),
    }


def major_signals(opening: Opening) -> Signals:
    span = opening.spans[opening.lead]
    parts = opening.head.lemmas[: opening.head_span.end], opening.body.lemmas[span.start : span.end]
    kinds = {"decisive": _DECISIVE, "talk": _TALK, "survey": _SURVEY}
    found = {name: fmean(not words.isdisjoint(part) for part in parts) for name, words in kinds.items()}
    return found | {"recent_lead": opening.is_recent(opening.lead)}
