"""Makes any number of parsed articles from a few, since parsing enough to fill an archive takes too long."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np
from msgspec import Raw
from msgspec.structs import replace

from agents.core.documents import Document, Sentence
from agents.core.identity import DAY, DocRef
from agents.stories.bloom_filter import bloom_filter_of
from agents.stories.profile import headline_terms
from agents.stories.records import StoriesFeatures, features_of
from agents.stories.vectors import vector_of
from agents.text.hashes import fingerprint
from stream.codec import encode

RARE_SHARE = 0.02  # of the articles
_NAME = re.compile(rb"\b[A-Z][a-z]{3,}\b")


def replayed(articles: Sequence[Document], per_day: float | None = None) -> Iterator[Document]:
    """The articles, lap after lap. As in real news, common words recur and rare ones are new.

    Each lap is dated after the one before. With `per_day`, that many articles are dated on each day.
    """
    articles = sorted(articles, key=lambda article: article.time)
    holders = Counter(term for article in articles for term in set(_terms(article.with_title)))
    rare = {term for term, found in holders.items() if found <= RARE_SHARE * len(articles)}
    first, span = articles[0].time, articles[-1].time - articles[0].time + DAY
    for lap in count():
        variation = _Variation(rare, lap)
        for at, article in enumerate(articles):
            evenly = per_day and first + round((lap * len(articles) + at) * DAY / per_day)
            yield variation.of(article, evenly or article.time + lap * span)


class _Variation:
    """Changes what the agents compare: terms, names, hashes and vectors. The text itself stays."""

    def __init__(self, rare: set[str], lap: int) -> None:
        self._lap, self._salt = lap, fingerprint(f"lap {lap}")
        self._ending = "".join("aeioulnrst"[int(digit)] for digit in str(lap))
        self._respelt = {term: term + self._ending for term in rare}

    def of(self, article: Document, time: int) -> Document:
        # A rotation keeps the cosines within a lap, and makes the laps unlike.
        vector = np.roll(np.frombuffer(article.vector, np.int8), self._lap).tobytes()
        varied = replace(
            article,
            ref=DocRef(article.ref.source, f"{self._lap}-{article.ref.id}"),
            time=time,
            url=None,
            title=article.title and self._sentence(article.title),
            sentences=list(map(self._sentence, article.sentences)),
            vector=vector,
            features=dict(article.features),
        )
        varied.features["stories"] = Raw(encode(self._features(features_of(article), varied)))
        if graph := article.features.get("polarization"):
            varied.features["polarization"] = Raw(_NAME.sub(self._name, bytes(graph)))
        return varied

    def _sentence(self, sentence: Sentence) -> Sentence:
        return replace(sentence, terms=self._words(sentence.terms))

    def _words(self, terms: list[str]) -> list[str]:
        return list(map(self._respelt.get, terms, terms))

    def _name(self, name: re.Match[bytes]) -> bytes:
        return name[0] + self._ending.encode() * (name[0].decode().lower() in self._respelt)

    def _features(self, features: StoriesFeatures, varied: Document) -> StoriesFeatures:
        names = self._words(features.name_terms)
        return replace(
            features,
            vector=vector_of(headline_terms(varied), _terms(varied.sentences), names, varied.lang),
            bloom_filter=bloom_filter_of(varied.with_title),
            name_terms=names,
            wording=features.wording ^ self._salt,
            opening=features.opening ^ self._salt,
            sentences=[sentence ^ self._salt for sentence in features.sentences],
        )


def _terms(sentences: Sequence[Sentence]) -> list[str]:
    return list(chain.from_iterable(sentence.terms for sentence in sentences))
