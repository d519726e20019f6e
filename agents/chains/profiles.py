"""An article's profile: its words with the highest tf-idf, from which every measure is computed."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from msgspec import Struct

from agents.core.documents import Sentence

MAX_WORDS = 200
MIN_IDF = 0.5  # the least idf, since at the start of a stream every word seems common
UNSEEN_ARTICLES = 50  # added to a corpus's size, so that the subject of a small one does not seem common


class Profile(Struct):
    """Parallel lists, the heaviest word first."""

    words: list[str]
    counts: list[int]
    weights: list[int]  # (1 + log tf) · idf, in tenths


def count_terms(title: Sentence | None, sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(chain(title.terms if title else (), *[sentence.terms for sentence in sentences]))


def profile_of(counts: Mapping[str, int], idf: Mapping[str, float]) -> Profile:
    weights = {word: weight if (weight := idf.get(word, 0)) > MIN_IDF else MIN_IDF for word in counts}
    weights |= {word: weights[word] * (1 + math.log(n)) for word, n in counts.items() if n > 1}
    words = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_WORDS]
    return Profile(words, [counts[word] for word in words], [round(10 * weights[word]) for word in words])
