"""Tells whether an English sentence speaks of the present event, and states it as a fact."""

import re
from datetime import UTC, datetime

from agents.core.identity import DAY
from agents.parsed import Parsed, Span
from agents.text.dates import days_in
from agents.text.negation import DENIALS, NEGATIONS
from agents.text.words import word_set

RECENT_DAYS = 14
_MONTHS = "January February March April May June July August September October November December".split()
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d\b")
_OTHER_TIME = re.compile(
    r"\b(?:(?:last|past|previous|this|that|each|every|per|a|same) "
    r"(?:\w+ )?(?:years?|months?|decades?|spring|summer|autumn|fall|winter)\b(?!-)"
    r"|(?:each|every|per) (?:day|week)|(?:weeks?|months?|years?|decades?) "
    r"(?:ago|after|earlier|before|later|since)"
    r"|annual|average|scenario|projection|forecast|models?\b|(?-i:War\b)|9/11"
    r"|anniversary|previous|separate|unrelated|similar|elsewhere|compar"
    r"|(?:another|earlier|other) (?:\w+ )?(?:attack|incident|shooting|blast|bomb|accident|crash"
    r"|\w*quake|temblor|storm|flood)|initial reports? (?:that|of))",
    re.IGNORECASE,
)
# A clause that has one of these, or hangs from one, is a forecast, a supposition or a denial.
_UNREAL = (NEGATIONS | DENIALS) | word_set(
    "will would could may might can should if unless whether expect fear predict forecast project likely "
    "threaten plan plot want try warn risk dispute dismiss reject initially originally mistakenly wrongly "
    "erroneously incorrectly"
)
_OWN_CLAUSE = word_set("aux auxpass neg mark advmod")


def is_background(text: Parsed, span: Span, time: int) -> bool:
    """Whether the sentence speaks of another time or event, a forecast, or what happens as a rule."""
    sentence, words = text.quote(span), text.words[span.start : span.end]
    recent = [datetime.fromtimestamp(max(time - days * DAY, 0), UTC) for days in (0, RECENT_DAYS)]
    if _OTHER_TIME.search(sentence) or {*map(int, _YEAR.findall(sentence))} - {day.year for day in recent}:
        return True
    if {*words[1:]}.intersection(_MONTHS) - {_MONTHS[day.month - 1] for day in recent}:
        return True
    return any(time // DAY - day > RECENT_DAYS for day, _ in days_in(text, span, time // DAY))


def is_asserted(text: Parsed, span: Span, at: int) -> bool:
    """Whether the sentence states as a fact what the token `at` is part of."""
    lemmas, heads = text.lemmas, text.heads
    if lemmas[span.end - 1] == "?":
        return False
    above = {at}
    while heads[at] not in above and span.start <= heads[at] < span.end:
        # In "12 died, and the toll may rise, police fear", the first clause is still a fact.
        if text.deps[at] == "conj" and any(
            heads[i] == at and "subj" in text.deps[i] for i in range(span.start, at)
        ):
            break
        above.add(at := heads[at])
    return not any(
        lemmas[i] in _UNREAL
        and (i in above or (heads[i] in above and text.deps[i] in (*_OWN_CLAUSE, "amod", "acomp")))
        for i in range(span.start, span.end)
    )
