"""Finds negations and denials, and the words that they apply to."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise, repeat

from agents.parsed import Parsed, Span
from agents.text.words import word_set

# As lemmas, in English and Japanese.
_NOT = word_set("not n't n’t no never")
NEGATORS = _NOT | word_set("none nobody ない 無い ぬ ず")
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


def _scope(words: Sequence[str], stops: Iterable[bool], negators: Container[str], reach: int) -> list[bool]:
    """Mark the `reach` words after each negator, not counting stop words. Punctuation ends the scope."""
    left, flags = 0, []
    for word, stop in zip(words, stops, strict=False):
        flags.append(left > 0)
        left = reach if word in negators else left - (not stop) if word[0].isalnum() else 0
    return flags
