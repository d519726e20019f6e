"""The features of the text classifiers. The first character of a feature's name gives its kind.

A change here changes what saved models mean, so it needs a new `classifier.VERSION`.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from agents.text.negation import negated_tokens

# The weight of each kind: word, character n-gram, word pair, negated word, valence, and the caller's own.
KIND_WEIGHTS = {"w": 1.0, "c": 0.45, "p": 1.0, "n": 1.0, "v": 1.5, "x": 1.5}
NGRAM_SIZES = (3, 4, 5)
MAX_LETTERS = 30
PAIR_LETTERS = 5  # of each word, so that inflections share their pairs
NEGATED_VALENCE = -0.5


def of_word(word: str) -> list[str]:
    padded = f"<{word[:MAX_LETTERS]}>"
    return [f"w{word}", *(f"c{padded[i : i + n]}" for n in NGRAM_SIZES for i in range(len(padded) - n + 1))]


def of_sequence(tokens: Sequence[str], lang: str, valences: Mapping[str, float]) -> list[str]:
    """The features that depend on more than one word."""
    flags = negated_tokens(tokens, lang)
    features = [f"p{a} {b}" for a, b in pairwise(token[:PAIR_LETTERS] for token in tokens)]
    features += [f"n{token}" for token, flag in zip(tokens, flags, strict=True) if flag]
    if valences and tokens:
        features += _of_valences(
            [(valences[t], f) for t, f in zip(tokens, flags, strict=True) if t in valences]
        )
    return features


def _of_valences(found: list[tuple[float, bool]]) -> list[str]:
    signed = [value * NEGATED_VALENCE if flag else value for value, flag in found]
    features = [f"v{'not' if flag else 'is'} {round(value)}" for value, flag in found]
    features.append(f"vsum {max(-6, min(6, round(sum(signed))))}")
    features.append(f"vcount {min(3, sum(v > 0 for v in signed))} {min(3, sum(v < 0 for v in signed))}")
    if signed:
        features += [f"vlast {round(signed[-1])}", f"vmax {round(max(signed))}", f"vmin {round(min(signed))}"]
    return features
