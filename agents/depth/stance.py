"""Whether a text asserts what it mentions, negates it, or calls it false."""

from itertools import pairwise

from agents.parsed import Parsed, Span

# Lemmas, of English and Japanese.
NEGATORS = frozenset("not no never n't n’t none nobody ない 無い ぬ ず".split())
DENIALS = frozenset(
    "fake false falsely hoax rumor rumour debunk untrue myth misinformation disinformation fabricate bogus "
    "deny refute nonsense baseless unfounded incorrect inaccurate "
    "デマ 誤報 嘘 ウソ うそ ガセ 捏造 フェイク 無根 否定 誤り 虚偽 噂".split()
)
DENYING_PAIRS = frozenset(
    (("not", "true"), ("no", "evidence"), ("no", "truth"), ("no", "proof"), ("be", "wrong"), ("a", "lie"))
)
NEGATION_REACH = 2  # content words


def negates(parsed: Parsed, sentence: Span) -> bool:
    return not NEGATORS.isdisjoint(parsed.lemmas[sentence.start : sentence.end])


def denies(parsed: Parsed, sentence: Span) -> bool:
    lemmas = parsed.lemmas[sentence.start : sentence.end]
    return not (DENIALS.isdisjoint(lemmas) and DENYING_PAIRS.isdisjoint(pairwise(lemmas)))


def negated_lemmas(parsed: Parsed) -> list[str]:
    """The content words next to a negator in its clause: after it in English, before it in Japanese."""
    if NEGATORS.isdisjoint(parsed.lemmas):
        return []
    tokens, found, reach = list(zip(parsed.lemmas, parsed.stop, strict=True)), [], 0
    for lemma, stop in reversed(tokens) if parsed.lang == "ja" else tokens:
        if lemma in NEGATORS:
            reach = NEGATION_REACH
        elif not lemma[0].isalnum():
            reach = 0
        elif reach and not stop:
            found.append(lemma)
            reach -= 1
    return found
