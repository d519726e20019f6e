"""Finds the counts of the dead, injured, missing, arrested and evacuated in an English sentence."""

import re
from collections.abc import Iterator
from typing import Literal

from agents.facts.amounts import Amount, amounts_in, characters
from agents.facts.context import is_asserted
from agents.facts.records import Claim
from agents.parsed import Parsed, Span
from agents.text.figures import MEASURES, TOLL_OF
from agents.text.words import word_set

CUES = frozenset(TOLL_OF) | word_set("life miss account kills injures wounds")
_EVERYONE = word_set("people person other others victim resident individual life")
# Groups that are counted apart. A count of anything else, such as cattle or homes, is no toll.
_GROUPS = word_set(
    "soldier troop officer policeman firefighter civilian protester demonstrator militant hostage worker "
    "miner passenger migrant student sailor man woman teenager suspect tourist journalist"
)
_NATIONALS = re.compile(r"[A-Z][a-z]+(?:ans|ons|is)")  # such as Americans, Britons and Iraqis
_PLURALS = {"policeman": "policemen", "man": "men", "woman": "women"}
# These may stand between a count and its verb, as in "12 people have now been confirmed dead".
_LINKS = word_set(
    "be have get now so far already still also remain report confirm know list as find declare pronounce to "
    "reportedly since shoot and fatally"
)
_AFTER = word_set(
    "dead killed died die dies perished slain deaths fatalities injured wounded hurt injuries "
    "missing unaccounted arrested detained arrests evacuated"
)
_BEFORE = word_set("kill injure wound arrest detain evacuate")
# After these words, a count is a part of the whole or an addition to it.
_PART_BEFORE = word_set("include including another additional further other among last first remaining no")
_PART = re.compile(
    r"\b(?:alone|part of|other (?:countries|states)|among (?:the|them|those)|of (?:them|those|these|whom)"
    r"|(?:one|a single) (?:hospital|family|village|town))\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"\b(?:(?<!road )toll|death count|(?:number|total) of (?:\w+ ){0,3}?"
    r"(dead|deaths|killed|fatalities|injured|wounded|missing|arrests|arrested))\b",
    re.IGNORECASE,
)
_TOTAL_VERBS = word_set("to at reach hit top pass surpass exceed be now of cross")
_OTHER_SUBJECT = word_set("while case infection")
_REVISION = re.compile(
    r"\b(?:revis(?:ed|es|ing)|lower(?:ed|s|ing)|corrected|downgraded|down (?:from|to)|reduced|counted twice"
    r"|double.count|toll (?:\w+ ){0,2}(?:fell|falls|dropped|drops|fallen))",
    re.IGNORECASE,
)
_ALL_FOUND = re.compile(
    r"\b(?:no ?one|no-one|nobody)(?: else)? (?:is|was|remain\w+) (?:still |now )?(?:missing|unaccounted)"
    r"|\b(?:all|everyone)\b[\w ]{0,40} (?:been|were|are|is|was) (?:now )?accounted for"
    r"|\ball (?:of )?(?:the |those )?(?:[\d,]+ )?missing (?:\w+ )?(?:have been|were) (?:found|rescued)",
    re.IGNORECASE,
)
_NEXT_PLACE = re.compile(r"in (?:the )?(?:[A-Z][\w-]+ ?){1,3}(?:,|,? and) [\w ,-]{1,25} in")
_DOUBT = re.compile(r"\b(?:not|if|whether|until|sure|ensure|hopes?)\b", re.IGNORECASE)
_RISE = word_set("rise climb raise jump soar increase grow mount reach bring")
_CLAUSE_ENDS = word_set(", ; : and but while after as when")
PLACES = word_set("GPE LOC")
_REACH = 25  # tokens from "the toll" to its figure


def tolls_in(text: Parsed, span: Span) -> Iterator[Claim]:
    sentence = text.quote(span)
    if (found := _ALL_FOUND.search(sentence)) and not _DOUBT.search(sentence, 0, found.end()):
        yield Claim(kind="missing", value=0, shown="none", change="revision", span=found.span())
    amounts = list(amounts_in(text, span))
    listed: tuple[int, str | None] = 0, None  # where the last count ended, and its kind
    for amount in amounts:
        if amount.value % 1 or not amount.value:
            continue
        subject, after = _counted(text, span, amount)
        if after is None:
            continue
        kind = _toll(text, span, amount, after) if after else None
        # In "killed 24 in Haiti and 5 in Cuba", the second count has no verb of its own.
        if (
            listed[1]
            and not kind
            and _NEXT_PLACE.fullmatch(text.quote(Span(listed[0], min(after + 1, span.end))))
        ):
            kind = listed[1]
        total = None if kind or subject else _total(text, span, amount, amounts)
        if not (kind := kind or total) or not is_asserted(text, span, amount.end - 1):
            continue
        if not total and _is_part(text, span, amount, sentence):
            continue
        listed = min(after, span.end - 1), kind
        yield Claim(
            kind=kind,
            subject=subject,
            place=_place(text, span, amount),
            value=amount.value,
            high=amount.high,
            qualifier=amount.qualifier,
            shown=amount.shown,
            change=_change(text, span, amount, sentence) if total or kind == "dead" else None,
            span=characters(text, span, amount.start, amount.end),
        )


def _counted(text: Parsed, span: Span, amount: Amount) -> tuple[str | None, int | None]:
    """The group that is counted, and the token after the noun. That is None unless people are counted."""
    at = amount.end
    if at == span.end or text.words[at].lower() in _AFTER:
        return None, at
    lemma = text.lemmas[at]
    if lemma == "other" and at + 1 < span.end and text.lemmas[at + 1] in _EVERYONE:
        return None, at + 2
    if lemma in _EVERYONE:
        return None, at + 1
    if lemma == "more":  # "90 more students" is an addition
        return None, None
    following = text.words[at + 1].lower() if at + 1 < span.end else ""
    if following in ("deaths", "fatalities") and text.pos[at] in ("NOUN", "PROPN"):  # "90 flood deaths"
        return None, at + 1
    if _NATIONALS.fullmatch(text.words[at]):
        return text.words[at], at + 1
    for noun in range(at, min(at + 3, span.end)):
        if text.lemmas[noun] in _GROUPS and not (noun + 1 < span.end and text.pos[noun + 1] == "NOUN"):
            plural = _PLURALS.get(text.lemmas[noun], f"{text.lemmas[noun]}s")
            return " ".join([*text.words[at:noun], plural]), noun + 1
        if text.pos[noun] not in ("ADJ", "PROPN", "NOUN"):
            break
    is_day = lemma.endswith("day") and lemma not in MEASURES
    other = text.pos[at] in ("NOUN", "PROPN", "ADJ", "NUM", "SYM") or lemma in ("of", "more", "-", "%", "per")
    return None, None if other and not is_day else at


def _toll(text: Parsed, span: Span, amount: Amount, after: int) -> str | None:
    """The toll in "killing 12", "12 people were killed" or "claimed 12 lives"."""
    verb = amount.start - 1
    # In a headline in title case, "Kills" is taken for a name and keeps its ending.
    before = text.lemmas[verb].removesuffix("s") if verb >= span.start else ""
    if text.lemmas[after - 1] == "life":
        return "dead" if before in ("claim", "take", "cost") else None
    if text.lemmas[after : after + 3] == ["lose", "their", "life"]:
        return "dead"
    at = after
    while at < span.end and text.lemmas[at] in _LINKS:
        at += 1
    between = text.lemmas[after:at]
    stated = (
        at < span.end and text.words[at].lower() in _AFTER and ("and" not in between or "shoot" in between)
    )
    if before in _BEFORE and not (stated and "be" in between):
        # In "12 killed 40 injured" and "12 were injured 3 critically", the verb has had its count.
        passive = text.lemmas[verb - 1] == "be" and text.tags[verb] != "VBG"
        if verb == span.start or not (passive or text.words[verb - 1][0].isdigit()):
            return TOLL_OF[before]
    if not stated:
        return None
    takes_object = at + 1 < span.end and text.pos[at + 1] in ("NUM", "DET", "PRON") and not between
    if takes_object and text.lemmas[at] in _BEFORE:  # "two soldiers killed a man"
        return None
    return TOLL_OF.get(text.words[at].lower()) or TOLL_OF.get(text.lemmas[at])


def _total(text: Parsed, span: Span, amount: Amount, amounts: list[Amount]) -> str | None:
    """The toll in "the death toll rose to 12" or "the number of injured stood at 40"."""
    if amount.start == span.start or text.lemmas[amount.start - 1] not in _TOTAL_VERBS:
        return None
    first = max(span.start, amount.start - _REACH)
    *_, named = None, *_TOTAL.finditer(text.quote(Span(first, amount.start)))
    if not named:
        return None
    if not _OTHER_SUBJECT.isdisjoint(text.lemmas[max(first, amount.start - 4) : amount.start]):
        return None  # "the toll rose as cases topped 9,000"
    offset = text.starts[first] + named.start()
    others = (a for a in amounts if a.end <= amount.start and text.starts[a.start] > offset)
    if any(text.lemmas[a.start - 1] in _TOTAL_VERBS for a in others):
        return None
    if re.search(
        r"(?:earlier|initial|original|from an?|from the) (?:\w+ ){0,2}$",
        text.text[max(offset - 40, 0) : offset],
    ):
        return None
    word = (named[1] or "dead").lower()
    return TOLL_OF.get(word) or TOLL_OF.get(word.removesuffix("s"), "dead")


def _is_part(text: Parsed, span: Span, amount: Amount, sentence: str) -> bool:
    before = text.lemmas[max(amount.start - 2, span.start) : amount.start]
    if not _PART_BEFORE.isdisjoint(before):
        return True
    part = _PART.search(sentence)
    # In "12 died, three of them children", the count before the comma is the whole.
    start, end = characters(text, span, amount.start, amount.end)
    return part is not None and (
        part.start() < start or not re.search("[,–—(-]", sentence[end : part.start()])
    )


def _place(text: Parsed, span: Span, amount: Amount) -> str | None:
    """The nearest place. One after "in" or before "toll" is preferred, and then one in the same clause."""

    def distance(name: Span) -> tuple[int, bool, int]:
        before = text.lemmas[max(name.start - 2, span.start) : name.start]
        located = "in" in before or "across" in before or "toll" in text.lemmas[name.end : name.end + 3]
        gap = text.lemmas[amount.end : name.start] or text.lemmas[name.end : amount.start]
        return not located, not _CLAUSE_ENDS.isdisjoint(gap), len(gap)

    names = [name for name in text.entities if name.label in PLACES and span.start <= name.start < span.end]
    return place_name(text, min(names, key=distance)) if names else None


def place_name(text: Parsed, name: Span) -> str:
    return text.quote(name).removeprefix("the ").removesuffix("'s").removesuffix("’s")


def _change(text: Parsed, span: Span, amount: Amount, sentence: str) -> Literal["rise", "revision"] | None:
    if _REVISION.search(sentence):
        return "revision"
    before = text.lemmas[span.start : amount.start]
    return "rise" if not _RISE.isdisjoint(before) and {"toll", "number"} & {*before} else None
