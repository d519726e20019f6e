"""What a text classifier sees. A feature's first character says its kind.

A change here changes what saved models mean, so it needs a new `model.VERSION`.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from agents.text.words import negated

# How much each kind counts: word, letters in a word, pair of words, negated word, valence, the caller's own.
EMPHASIS = {"w": 1.0, "c": 0.45, "p": 1.0, "n": 1.0, "v": 1.5, "x": 1.5}
LETTER_RUNS = (3, 4, 5)
LETTERS_READ = 30
PAIR_LETTERS = 5  # of each word, so that inflections share their pairs
NEGATED_VALENCE = -0.5


def of_word(word: str) -> list[str]:
    padded = f"<{word[:LETTERS_READ]}>"
    return [f"w{word}", *(f"c{padded[i : i + n]}" for n in LETTER_RUNS for i in range(len(padded) - n + 1))]


def of_sequence(tokens: Sequence[str], lang: str, valences: Mapping[str, float]) -> list[str]:
    """The features that depend on more than one word."""
    flags = negated(tokens, lang)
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
