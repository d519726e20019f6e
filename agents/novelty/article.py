"""Caches what a story and all the watches need to know of one document."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import accumulate, chain, repeat
from math import inf
from statistics import fmean

from agents.core.documents import Document
from agents.novelty import records as is_
from agents.novelty.claims import Claim, key_maker, keys_of
from agents.novelty.records import FEATURES


class Article:
    """A document's sentences, less those in `skip`. A sentence's place is its number among them."""

    def __init__(
        self, document: Document, skip: Collection[int] = (), idf: Mapping[str, float] | None = None
    ) -> None:
        self.document, self._idf = document, idf or {}
        self.indexes = [i for i in range(len(document.sentences)) if i not in skip]  # by place
        self.shapes = [FEATURES.required(document).shapes[i] for i in self.indexes]
        self._sentences = [document.sentences[i] for i in self.indexes]
        self.headline = keys_of(document.title.terms, document.lang) if document.title else []
        # A document that is only a headline is treated as if it had these traits of a sentence.
        self.excused = 0 if any(shape.traits & is_.ENDED for shape in self.shapes) else is_.ENDED | is_.CLAUSE
        self._claims: dict[int, Claim] = {}

    def __len__(self) -> int:
        return len(self.indexes)

    def claim(self, place: int) -> Claim:
        if place not in self._claims:
            self._claims[place] = Claim.of(self._sentences[place], self.shapes[place], self.document.lang)
        return self._claims[place]

    def having(self, stem: str) -> list[int]:
        """The places of the sentences that have the stem."""
        terms = {term for term, its_stem in self._stems.items() if its_stem == stem}
        return [place for place, s in enumerate(self._sentences) if not terms.isdisjoint(s.terms)]

    @cached_property
    def _stems(self) -> dict[str, str]:
        """The stem of each term. It spares a watch from stemming the sentences that it skips."""
        terms = dict.fromkeys(self._idf or chain.from_iterable(s.terms for s in self._sentences))
        return dict(zip(terms, map(key_maker(self.document.lang), terms), strict=True))

    @cached_property
    def idf(self) -> dict[str, float]:
        """Each stem's inverse document frequency in recent articles, or infinity if none was given."""
        return dict(zip(self._stems.values(), self._idf.values() or repeat(inf), strict=False))

    @cached_property
    def depths(self) -> list[int]:
        """How many sentences of prose stand before each place. The last item is their total."""
        traits = (shape.traits | self.excused for shape in self.shapes)
        return list(accumulate((t & (is_.ENDED | is_.CAPTION) == is_.ENDED for t in traits), initial=0))

    @cached_property
    def opinion(self) -> float:
        """The mean opinion score of the sentences."""
        return fmean([sentence.opinion or 0 for sentence in self._sentences])
