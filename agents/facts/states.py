"""Finds a vote's tally, a price, and what is open or closed, in an English sentence."""

from collections.abc import Iterator

from agents.facts.amounts import DASHES, characters
from agents.facts.context import is_asserted
from agents.facts.records import Claim
from agents.parsed import Parsed, Span
from agents.text.dates import DAYS
from agents.text.figures import MEASURES, number_at
from agents.text.words import word_set

_VOTING = word_set("vote pass approve confirm reject acquit rule ruling decision")
_BODIES = word_set("senate house committee court council parliament assembly board commons")
_NOT_TALLIES = MEASURES | word_set("majority % percent per point seat age")
_MOVES = word_set("rise fall drop climb jump surge plunge slide tumble close settle trade soar sink gain")
_PARTLY = word_set("partly partially briefly until")
_FACILITIES = word_set(
    "airport port harbor harbour bridge tunnel highway motorway road station border crossing embassy "
    "consulate plant refinery canal school university campus"
)
CUES = _VOTING | word_set("close closed shut reopen again $ £ €")


def votes_in(text: Parsed, span: Span) -> Iterator[Claim]:
    """The tally in "the Senate voted 52-48", if the sentence has one tally and names at most one body."""
    words, lemmas, tallies = text.words, text.lemmas, []
    for i in range(span.start, span.end - 2):
        if words[i].isdecimal() and (words[i + 1] in DASHES or words[i + 1] == "to"):
            j = i + 4 if words[i + 2 : i + 4] == ["to", "-"] else i + 2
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
    for i in range(span.start + 2, span.end - 1):
        if text.words[i] not in "$£€" or text.lemmas[i - 1] not in ("to", "at"):
            continue
        value, end = number_at(text, i + 1, span.end)
        verb = text.heads[i - 1]
        if (
            value is None
            or end > i + 2
            or text.lemmas[verb] not in _MOVES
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
    """The noun with the nouns before it. `whole` adds what follows "of", and refuses a bare common noun."""
    start, end = noun, noun + 1
    while start > span.start and (
        text.deps[start - 1] == "compound"
        or (text.deps[start - 1] == "amod" and text.words[start - 1].istitle())
    ):
        start -= 1
    if whole and end < span.end and text.lemmas[end] == "of":
        end = (_dependent(text, span, end, ("pobj",)) or noun) + 1
    if whole and (
        text.pos[noun] == "PRON"
        or (end - start == 1 and text.lemmas[noun] in ("price", "share", "stock", "future", "contract"))
    ):
        return None
    return text.quote(Span(start, end))
