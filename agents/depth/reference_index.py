"""Measures a tweet's depth: how much of it the reference does not already say."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

from agents.depth.terms import of_subject
from agents.text.linear import sigmoid

DEEP = 0.5  # the depth from which a tweet is taken to say something that the reference lacks
SUBJECT_WEIGHT, NUMBER_WEIGHT = 0.4, 1.5
SENTENCE_SHARE = 0.75  # how far overlap is measured against the sentence's size, rather than the tweet's
EXCERPT = 0.6  # the similarity of a tweet that lies wholly within a far longer sentence
SLOPE, MIDPOINT = 6.7, 0.39  # of the logistic curve from similarity to depth


class ReferenceIndex:
    """An inverted index of the terms in a reference's sentences."""

    def __init__(self, subject: str, lang: str, sentences: Sequence[str]) -> None:
        self.subject, self.lang = subject, lang
        self.sentences = [terms for sentence in sentences if (terms := sentence.split())]
        postings = defaultdict(list)
        for number, terms in enumerate(self.sentences):
            for term in terms:
                postings[term].append(number)
        self._postings = dict(postings)
        self._weights = self._weigh(self._postings)
        self._sizes = [sum(map(self._weights.__getitem__, terms)) for terms in self.sentences]

    def __contains__(self, term: object) -> bool:
        return term in self._postings

    def depth(self, terms: Sequence[str]) -> float:
        """Near 0 if some sentence says the same, and near 1 if none comes close."""
        weights = self._weigh(terms)
        if set(terms) == of_subject(terms, self.subject, self.lang):
            return 0.0  # it names the subject and says nothing
        size, similarity = sum(weights.values()), 0.0
        for number, shared in self._shared(weights).items():
            overlap = shared / (self._sizes[number] ** SENTENCE_SHARE * size ** (1 - SENTENCE_SHARE))
            similarity = max(similarity, overlap, EXCERPT * (shared / size) ** 3)
        return round(sigmoid(SLOPE * (MIDPOINT - similarity)), 4)

    def nearest(self, terms: Collection[str], count: int) -> list[list[str]]:
        """The `count` sentences most like `terms`. If too few are alike, the page's first ones fill up."""
        shared = self._shared(self._weigh(terms))
        ranked = sorted(shared, key=lambda number: (-(shared[number] ** 2) / self._sizes[number], number))
        numbers = dict.fromkeys([*ranked[:count], *range(min(count, len(self.sentences)))])
        return [self.sentences[number] for number in list(numbers)[:count]]

    def _weigh(self, terms: Collection[str]) -> dict[str, float]:
        """Weigh each term. One that the page uses in many sentences weighs less."""
        named = of_subject(terms, self.subject, self.lang)
        return {
            term: (SUBJECT_WEIGHT if term in named else 1.0)
            * (NUMBER_WEIGHT if term[0].isdigit() else 1.0)
            / (1 + math.log(len(self._postings.get(term, ())) or 1))
            for term in terms
        }

    def _shared(self, weights: dict[str, float]) -> dict[int, float]:
        shared: defaultdict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for number in self._postings.get(term, ()):
                shared[number] += weight
        return shared
