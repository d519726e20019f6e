"""What is worked out once for a document, however many watches judge it."""

from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import accumulate
from statistics import fmean

from agents.novelty import records as is_
from agents.novelty.claims import Claim, key_maker, keys_of
from agents.novelty.development import leads_of
from agents.records.documents import Document


class Article:
    """A document's sentences, less those in `skip`. A sentence's place is its number among them."""

    def __init__(
        self, document: Document, skip: Collection[int] = (), idf: Mapping[str, float] | None = None
    ) -> None:
        assert document.readings.novelty
        self.document, self._idf = document, idf or {}
        self.indexes = [i for i in range(len(document.sentences)) if i not in skip]  # by place
        self.shapes = [document.readings.novelty.shapes[i] for i in self.indexes]
        self.stems = [keys_of(document.sentences[i].terms, document.lang) for i in self.indexes]
        self.headline = keys_of(document.title.terms, document.lang) if document.title else []
        # Where all there is is a headline, it need not be a sentence.
        self.excused = 0 if any(shape.traits & is_.ENDED for shape in self.shapes) else is_.ENDED | is_.CLAUSE
        self._claims: dict[int, Claim] = {}

    def __len__(self) -> int:
        return len(self.indexes)

    def claim(self, place: int) -> Claim:
        if place not in self._claims:
            sentence = self.document.sentences[self.indexes[place]]
            self._claims[place] = Claim.of(
                sentence, self.shapes[place], self.stems[place], self.document.lang
            )
        return self._claims[place]

    def having(self, stem: str) -> list[int]:
        """The places of the sentences that have it."""
        return [place for place, stems in enumerate(self._stem_sets) if stem in stems]

    @cached_property
    def _stem_sets(self) -> list[set[str]]:
        return list(map(set, self.stems))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set[str]().union(*self.stems)

    @cached_property
    def idf(self) -> dict[str, float]:
        """Of each stem, over the recent corpus."""
        return dict(zip(map(key_maker(self.document.lang), self._idf), self._idf.values(), strict=True))

    @cached_property
    def leads(self) -> list[int]:
        """The places that may state what the headline announces. A question announces nothing."""
        title = self.document.title
        return [] if title and title.text.endswith(("?", "？")) else leads_of(self.shapes)

    @cached_property
    def depths(self) -> list[int]:
        """How many sentences of prose stand before each place, and at last how many there are."""
        traits = (shape.traits | self.excused for shape in self.shapes)
        return list(accumulate((t & (is_.ENDED | is_.CAPTION) == is_.ENDED for t in traits), initial=0))

    @cached_property
    def opinion(self) -> float:
        """The mean of its sentences'."""
        return fmean(self.document.sentences[i].opinion or 0 for i in self.indexes)
