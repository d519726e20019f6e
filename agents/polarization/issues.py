"""Finds the phrases that name a public issue, such as "tariffs" or "the toll plan". It is for English."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from agents.parsed import Parsed, Span
from agents.text.positions import positions
from agents.text.words import word_set

MAX_MODIFIERS = 2
MAX_CHARACTERS = 80
THINGS = ("event", "law", "product")  # the types of entity that take no side
# Policies that someone may own, as in "Ruiz's tariffs".
_POLICIES = word_set("""
    airstrike amnesty austerity bailout blockade boycott buyback ceasefire conscription crackdown curfew
    decriminalization deportation deregulation embargo lockdown moratorium nationalisation nationalization
    privatisation privatization pullout quota rationing sanction shutdown stimulus subsidy tariff tax
    toll
    """)
# Nouns that name an issue by themselves.
_ISSUES = _POLICIES | word_set("""
    abortion acquittal annexation antisemitism apartheid assassination asylum autonomy brexit brutality busing
    cannabis capitalism censorship censure citizenship coal communism contraception corruption coup
    cryptocurrency deforestation democracy denuclearization devolution diplomacy disarmament discrimination
    drilling emission encryption euthanasia eviction extradition filibuster fracking gambling gerrymandering
    globalization healthcare immigration impeachment incarceration independence inequality invasion layoff
    legalisation legalization lobbying looting marijuana mask medicaid medicare merger migration mining
    nationalism pardon pension pipeline policing pollution protectionism protest quarantine racism
    redistricting referendum regulation reopening reparation reunification riot secession segregation slavery
    socialism sovereignty subpoena surveillance terrorism torture unionization vaccination vaccine vaping war
    welfare whaling zoning
    """)
_CURBS = word_set("ban cap control crackdown curb cut freeze limit moratorium repeal restriction")
_ACCORDS = word_set("accord agreement deal pact treaty")
_HARMS = word_set("brutality violence war")
# Nouns that name an issue once another word says which: "toll plan", but not "the plan".
_MEASURES = (
    _CURBS
    | _ACCORDS
    | word_set("""
    act amendment bill expansion hike initiative law legislation levy mandate order
    package plan policy program programme project proposal reform rule scheme wall
    """)
)
_SUBJECTS = word_set("""
    aid assistance ballot benefit care change check closure college construction debt distancing enforcement
    funding insurance interference investigation marriage option penalty probe relief right sale separation
    spending strike supremacy trial violence voting wage withdrawal
    """)
# To back "the impeachment inquiry" is to back impeachment.
_STEPS = word_set("""
    article case campaign drive effort hearing inquiry investigation measure movement probe proceeding process
    push resolution trial vote
    """)
_KINDS = word_set("""
    assault civil climate criminal electoral environmental fiscal foreign human illegal
    medical military minimum monetary nuclear presidential private public reproductive social universal white
    """)
# Modifiers that say whose a measure is, or how far it has come, and not what it is about.
_EMPTY = word_set("""
    action administration business campaign city committee company compromise county court draft emergency
    executive game government house landmark party pilot policy response senate signature state year
    """)
# Modifiers with which a noun names no issue, as in "death toll", or too many, as in "foreign policy".
_VAGUE = {
    tuple(phrase.split("_"))
    for phrase in word_set("""
    death_toll virus_toll coronavirus_toll foreign_policy public_policy federal_law criminal_law
    criminal_act illegal_act criminal_investigation law_enforcement plea_agreement plea_deal user_agreement
    television_program television_programme radio_program radio_programme news_program book_deal time_limit
    minute_limit minute_deal culture_war
    """)
}
_ARGUMENTS = frozenset(("dobj", "pobj", "nsubj", "nsubjpass", "conj"))
_HEADS = _ISSUES | _MEASURES | _SUBJECTS | _STEPS


class Issue(NamedTuple):
    span: Span  # the words that stand for it in its sentence
    head: int
    phrase: str
    # Whose own it can be. "The council's impeachment inquiry" is its own, but Ruiz's is done to her.
    owners: Literal["anyone", "bodies"] | None


def issues(parsed: Parsed) -> Iterator[Issue]:
    for head in positions(parsed.lemmas, _HEADS):
        is_argument = parsed.deps[head] in _ARGUMENTS and parsed.pos[head] in ("NOUN", "PROPN")
        if is_argument and (issue := _issue(parsed, head)):
            yield issue


def may_name_an_issue(parsed: Parsed) -> bool:
    return not _HEADS.isdisjoint(parsed.lemmas)


def is_named_issue(parsed: Parsed, head: int) -> bool:
    """Whether the name with this head is that of a law or a policy, as "the Harbour Act" is."""
    return ((lemma := parsed.lemmas[head]) in _ISSUES or lemma in _MEASURES) and not _is_vague(parsed, head)


def slant(phrase: str) -> tuple[bool, ...]:
    """To back a "toll ban" is to oppose tolls, so phrases that differ in this are never one topic."""
    words = {word.removesuffix("s") for word in phrase.lower().split()}
    return tuple(not words.isdisjoint(kind) for kind in (_CURBS, _ACCORDS, _HARMS))


def _issue(parsed: Parsed, head: int) -> Issue | None:
    lemmas, start = parsed.lemmas, _start(parsed, head)
    lemma, whole = lemmas[head], Span(start, head + 1)
    if _is_vague(parsed, head):
        return None
    if lemma in _STEPS:
        if start < head and lemmas[head - 1] in _ISSUES:
            return Issue(whole, head, _wording(parsed, Span(head - 1, head)), "bodies")
        if lemma not in _SUBJECTS:
            return None
    if parsed.pos[head] == "PROPN" and start == head and lemma not in _ISSUES:
        return None
    if start < head or lemma in _ISSUES:
        governor = parsed.heads[parsed.heads[head]]
        if parsed.deps[head] == "pobj" and lemmas[governor] in _CURBS and governor == start - 2:
            both = Span(governor, head + 1)  # "a ban on tolls"
            return Issue(both, governor, _wording(parsed, both), "anyone")
        is_measure = lemma in _POLICIES or lemma in _MEASURES
        return Issue(whole, head, _wording(parsed, whole), "anyone" if is_measure else None)
    return None


def _is_vague(parsed: Parsed, head: int) -> bool:
    """Also "a war on science", and "Norland's toll", which is a count of the dead."""
    lemmas = parsed.lemmas
    if parsed.words[head] == "toll" and parsed.deps[head - 1] == "case":
        return True
    return tuple(lemmas[head : head + 2]) == ("war", "on") or tuple(lemmas[head - 1 : head + 1]) in _VAGUE


def _start(parsed: Parsed, head: int) -> int:
    """The first of the words before a noun that say which one it is."""
    start = head
    while start > 0 and head - start < MAX_MODIFIERS and _specifies(parsed, start - 1, head):
        start -= 1
    while start > 1 and start < head and parsed.words[start - 1] == "-":
        start -= 2
    return start


def _specifies(parsed: Parsed, token: int, head: int) -> bool:
    lemma = parsed.lemmas[token]
    if parsed.deps[token] not in ("compound", "amod") or not token < parsed.heads[token] <= head:
        return False
    return (
        lemma not in _EMPTY
        and lemma.isalpha()
        and (parsed.pos[token] in ("NOUN", "PROPN") or lemma in _KINDS)
    )


def _wording(parsed: Parsed, span: Span) -> str:
    """As written, but without a capital that only opens a sentence."""
    phrase = " ".join(parsed.quote(span).split())[:MAX_CHARACTERS]
    is_inside = span.start > 0 and parsed.words[span.start - 1].isalpha()
    return phrase if is_inside or parsed.pos[span.start] == "PROPN" else phrase.lower()
