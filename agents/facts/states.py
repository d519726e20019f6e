"""Finds a vote's tally, a price, and what is open or closed, in an English sentence."""

import re
from collections.abc import Iterator

from agents.facts.amounts import characters
from agents.facts.context import is_asserted
from agents.facts.records import Claim
from agents.parsed import Parsed, Span
from agents.text.dates import DAYS
from agents.text.figures import MEASURES, number_at
from agents.text.words import word_set

_VOTING = word_set("vote pass approve confirm reject acquit rule ruling decision")
_BODIES = word_set("senate house committee court council parliament assembly board commons")
# The tokens between a vote's two tallies.
_TALLY_LINK = re.compile(r"[-–—] (?:to - )?|(?:votes )?(?:to|(?:in favou?r|for) (?:and|to|,)) ")
_NOT_TALLIES = MEASURES | word_set("majority % percent per point seat age")
_MOVES = word_set("rise fall drop climb jump surge plunge slide tumble close settle trade soar sink gain")
_CURRENCIES = word_set("dollar euro cent pence peso yen yuan rupee franc rouble ruble lira")
_PARTLY = word_set("partly partially briefly until")
_FACILITIES = word_set(
    "airport port harbor harbour bridge tunnel highway motorway road station border crossing embassy "
    "consulate plant refinery canal school university campus hospital museum railway mine factory terminal "
    "runway stadium park"
)
CUES = _VOTING | _CURRENCIES | word_set("close closed shut reopen open $ £ €")


def votes_in(text: Parsed, span: Span) -> Iterator[Claim]:
    """The tally in "the Senate voted 52-48", if the sentence has one tally and names at most one body."""
    words, lemmas, tallies = text.words, text.lemmas, []
    for i in range(span.start, span.end - 2):
        if words[i].isdecimal() and (link := _TALLY_LINK.match(" ".join(words[i + 1 : i + 7]))):
            j = i + 1 + len(link[0].split())
            near = {*lemmas[max(i - 6, span.start) : min(j + 4, span.end)]}
            if j < span.end and words[j].isdecimal() and max(len(words[i]), len(words[j])) <= 3:
                tallies.append((i, j, near))
    if len(tallies) != 1:
        return
    [(i, j, near)] = tallies
    bodies = {
        lemmas[at] for at in range(span.start, span.end) if lemmas[at] in _BODIES and _is_voter(text, at)
    }
    voted = "vote" in near or (bodies and near & _VOTING)
    # Neither "a 53-47 majority" nor "Policy 604-1" is a tally.
    numbered = i > span.start and text.pos[i - 1] == "PROPN" and lemmas[i - 1] not in DAYS | _BODIES
    measured = not _NOT_TALLIES.isdisjoint(lemmas[j + 1 : j + 2])
    if voted and not (numbered or measured) and len(bodies) <= 1 and is_asserted(text, span, i):
        yield Claim(
            kind="vote",
            subject=bodies.pop().title() if bodies else None,
            value=int(words[i]),
            shown=f"{words[i]}–{words[j]}",
            span=characters(text, span, i, j + 1),
        )


def prices_in(text: Parsed, span: Span) -> Iterator[Claim]:
    """The price in "Brent crude rose 3% to $68.91"."""
    lemmas = text.lemmas
    for i in range(span.start + 2, span.end - 1):
        reached = lemmas[i - 1] in ("hit", "reach")
        if not (reached or lemmas[i - 1] in ("to", "at")):
            continue
        signed = text.words[i] in ("$", "£", "€")
        value, end = number_at(text, i + signed, span.end)
        if value is None or end > i + signed + 1:
            continue
        if not signed and (end == span.end or lemmas[end] not in _CURRENCIES):
            continue
        end += not signed
        verb = i - 1 if reached else text.heads[i - 1]
        # Much else hits a sum of money, so there it must be the price of a unit, as in "$80 a barrel".
        priced = lemmas[end : end + 1] in (["a"], ["an"], ["per"]) if reached else lemmas[verb] in _MOVES
        if (
            not priced
            or not MEASURES.isdisjoint(lemmas[end + 1 : end + 2])
            or not is_asserted(text, span, verb)
        ):
            continue
        verb = text.heads[verb] if text.deps[verb] in ("advcl", "xcomp") else verb  # "fell 3% to settle at"
        noun = _dependent(text, span, verb, ("nsubj",))
        if noun is not None and (subject := _name(text, span, noun, whole=True)):
            shown, place = text.quote(Span(i, end)), characters(text, span, i, end)
            yield Claim(kind="price", subject=subject, value=value, shown=shown, span=place)


def states_in(text: Parsed, span: Span) -> Iterator[Claim]:
    """The state in "the airport was closed" or "police reopened the Kessock bridge"."""
    for i in range(span.start, span.end):
        is_open = text.lemmas[i] == "reopen" or text.lemmas[i : i + 2] == ["open", "again"]
        is_open |= text.words[i] == "open" and text.deps[i] == "acomp" and not _is_open_to(text, span, i)
        if not (is_open or text.words[i] in ("closed", "closes", "shut", "shuts")):
            continue
        verb = text.heads[i] if text.deps[i] in ("acomp", "oprd") else i  # "remains closed"
        noun = _dependent(text, span, verb, ("dobj",)) or _dependent(text, span, verb, ("nsubjpass", "nsubj"))
        if noun is None or text.lemmas[noun] not in _FACILITIES or text.tags[i] in ("VB", "VBG"):
            continue
        subject = _name(text, span, noun)
        if text.tags[noun] == "NNS" or not _PARTLY.isdisjoint(text.lemmas[span.start : span.end]):
            continue  # "schools closed" does not say which
        if (is_open or text.deps[verb] in ("ROOT", "ccomp", "conj")) and is_asserted(text, span, i):
            yield Claim(
                kind="state",
                subject=subject,
                value=is_open * 1.0,
                shown="open" if is_open else "closed",
                span=characters(text, span, i, i + 1),
            )


def _is_open_to(text: Parsed, span: Span, at: int) -> bool:
    """A school that is "open to ideas" is not open in the sense of a road that is "open to traffic"."""
    following = text.lemmas[at + 1 : min(at + 3, span.end)]
    return following[:1] == ["to"] and following[1:] != ["traffic"]


def _is_voter(text: Parsed, at: int) -> bool:
    """Whether the body votes, as in "passed the Senate" but not "Senate leaders" or "sent to the Senate"."""
    role, head = text.deps[at], text.lemmas[text.heads[at]]
    if text.lemmas[at - 1] == "white":
        return False
    return role in ("nsubj", "poss") or head in _VOTING or (role == "pobj" and head in ("by", "in"))


def _dependent(text: Parsed, span: Span, head: int, roles: tuple[str, ...]) -> int | None:
    return next(
        (i for i in range(span.start, span.end) if text.heads[i] == head and text.deps[i] in roles), None
    )


def _name(text: Parsed, span: Span, noun: int, *, whole: bool = False) -> str | None:
    """The noun with the nouns before it. `whole` adds "of bread" or "in Acme", and refuses a bare "price"."""
    start, end = noun, noun + 1
    while start > span.start and (
        text.deps[start - 1] == "compound"
        or (text.deps[start - 1] == "amod" and text.words[start - 1].istitle())
    ):
        start -= 1
    joins = ("of", "in") if whole else ("of",) if text.pos[noun] == "PROPN" else ()
    if end < span.end and text.lemmas[end] in joins:
        end = (_dependent(text, span, end, ("pobj",)) or noun) + 1
    if whole and (
        text.pos[noun] == "PRON"
        or (end - start == 1 and text.lemmas[noun] in ("price", "share", "stock", "future", "contract"))
    ):
        return None
    return text.quote(Span(start, end))
