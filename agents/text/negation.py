"""Finds negations and denials, and the words that they apply to."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise, repeat, takewhile

from agents.parsed import Parsed, Span
from agents.text.positions import positions
from agents.text.speech import FILLER
from agents.text.words import word_set

# As lemmas, in English and Japanese.
_NOT = word_set("not n't n’t no never")
NEGATORS = _NOT | word_set("none nobody ない 無い ぬ ず")
NEGATIONS = _NOT | word_set("none nobody deny refute retract")  # with the verbs by which news negates
UNASSERTING = NEGATIONS | word_set("without neither nor fail refuse decline against whether unclear if")
_MODIFIERS = _NOT | word_set("neither hardly")  # these depend on the word that they negate
DENIALS = word_set(
    "fake false falsely hoax rumor rumour debunk untrue myth misinformation disinformation fabricate bogus "
    "deny refute nonsense baseless unfounded incorrect inaccurate "
    "デマ 誤報 嘘 ウソ うそ ガセ 捏造 フェイク 無根 否定 誤り 虚偽 噂"
)
DENYING_PAIRS = frozenset(
    (("not", "true"), ("no", "evidence"), ("no", "truth"), ("no", "proof"), ("be", "wrong"), ("a", "lie"))
)
# As tokens of `tokenize`, which leaves contractions whole and drops apostrophes and Turkish accents.
NEGATING_TOKENS = {
    "en": word_set(
        "no not never nothing nobody none neither nor without cannot hardly aint arent cant couldnt didnt "
        "doesnt dont hasnt havent isnt shouldnt wasnt werent wont wouldnt"
    ),
    "tr": word_set("degil yok hic asla"),
}
_SUBORDINATORS = word_set(  # a negation after one of these is an aside or a supposition
    "who which because if unless whether when although though while could would can ca may might should"
)
_NOT_YET = word_set("yet immediately only just clear")  # a negation before one of these denies nothing
_CLAUSE_ENDS = word_set(", ; : but and because after before despite as")
MAX_DENIED_TERMS = 4
TOKEN_REACH, LEMMA_REACH = 4, 2  # how many words a negation covers, with and without counting stop words


def negates(parsed: Parsed, sentence: Span) -> bool:
    return not NEGATORS.isdisjoint(parsed.lemmas[sentence.start : sentence.end])


def denies(parsed: Parsed, sentence: Span) -> bool:
    """Whether the sentence calls something false."""
    lemmas = parsed.lemmas[sentence.start : sentence.end]
    return not (DENIALS.isdisjoint(lemmas) and DENYING_PAIRS.isdisjoint(pairwise(lemmas)))


def negated_tokens(tokens: Sequence[str], lang: str) -> list[bool]:
    """For each token of `tokenize`, whether it closely follows a negation in its clause."""
    return _scope(tokens, repeat(False), NEGATING_TOKENS.get(lang, ()), TOKEN_REACH)


def negated_lemmas(parsed: Parsed) -> list[str]:
    """The content words next to a negator in its clause: after it in English, before it in Japanese."""
    if NEGATORS.isdisjoint(parsed.lemmas):
        return []
    step = -1 if parsed.lang == "ja" else 1
    lemmas, stops = parsed.lemmas[::step], parsed.stop[::step]
    return [
        lemma
        for lemma, stop, negated in zip(
            lemmas, stops, _scope(lemmas, stops, NEGATORS, LEMMA_REACH), strict=True
        )
        if negated and not stop and lemma[0].isalnum() and lemma not in NEGATORS
    ]


def negated_heads(lemmas: Sequence[str], heads: Sequence[int]) -> set[int]:
    """The tokens that a negator modifies, for text that has a dependency parse."""
    return {
        heads[heads[i]] if lemmas[i + 1] == "longer" else heads[i]
        for i in positions(lemmas[:-1], _MODIFIERS)
        if lemmas[i + 1] not in ("only", "just")
    }


def denied_terms(body: Parsed, span: Span) -> list[str]:
    """The lemmas that a sentence's first negation denies, or none if the negation is not a flat one.

    They are what follows it, then its subject: "police did not hold Voss" gives hold, voss and police.
    """
    lemmas = body.lemmas
    at = next((i for i in range(span.start, span.end) if lemmas[i] in NEGATIONS), None)
    if at is None or _SUBORDINATORS & {*lemmas[span.start : at]} or _NOT_YET & {*lemmas[at + 1 : at + 3]}:
        return []

    def clause(tokens: range) -> list[str]:
        within = takewhile(lambda i: lemmas[i] not in _CLAUSE_ENDS, tokens)
        return [
            lemmas[i] for i in within if not body.stop[i] and lemmas[i].isalpha() and lemmas[i] not in FILLER
        ]

    following = clause(range(at + 1, span.end))[:MAX_DENIED_TERMS]
    if not following or body.pos[at] == "VERB" or lemmas[at] in ("no", "nobody", "none"):
        return following  # whoever denies is no part of what is denied
    subject = clause(range(at - 1, span.start - 1, -1))[:1]
    return following + subject if subject else []


def _scope(words: Sequence[str], stops: Iterable[bool], negators: Container[str], reach: int) -> list[bool]:
    """Mark the `reach` words after each negator, not counting stop words. Punctuation ends the scope."""
    left, flags = 0, []
    for word, stop in zip(words, stops, strict=False):
        flags.append(left > 0)
        left = reach if word in negators else left - (not stop) if word[0].isalnum() else 0
    return flags
