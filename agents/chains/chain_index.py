"""Scores and builds chains over the retained articles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from agents.chains.cliques import clique_chains
from agents.chains.coherence import Similarities, coherence
from agents.chains.connect import connect
from agents.chains.corpus import Corpus
from agents.chains.lattice import lattice_chains
from agents.chains.measures import measure
from agents.chains.options import CliqueSearch, ConnectSearch, LatticeSearch
from agents.chains.queries import Chain, ChainArticle
from agents.core.identity import DocRef, iso_time
from agents.core.query import build
from stream.errors import UserError

Name = str | DocRef  # a string is an id, SOURCE:ID or a URL
AROUND = 50  # how many of the articles nearest to `start` a lattice is built over


class ChainIndex:
    """A name that fits none of the articles, or several, raises `UserError`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def score(self, names: Sequence[Name], **options: Any) -> Chain:
        """Measure a chain in the order given. Names that fit no article are listed in `missing`.

        The options are those of `measure`.
        """
        corpus = self._corpus
        missing = [name for name in names if not corpus.find(name)]
        chain = [_find(corpus, name) for name in names if name not in missing]
        return replace(_described(corpus, chain, **options), missing=missing)

    def connect(self, a: Name, b: Name, options: ConnectSearch) -> Chain | None:
        """The most coherent chain from the earlier of two articles to the later; None if there is none."""
        corpus = self._corpus
        first, last = sorted((_find(corpus, a), _find(corpus, b)), key=lambda at: corpus.times[at])
        if first == last:
            raise UserError("Both ends are the same article. Name two different ones.")
        chain = connect(corpus, first, last, options)
        return _described(corpus, chain) if chain else None

    def suggest(
        self,
        options: LatticeSearch | CliqueSearch,
        *,
        story: str | None = None,
        start: Name | None = None,
        limit: int = 5,
    ) -> list[Chain]:
        """Build chains among all articles or one story's, the most coherent first.

        A clique search begins at `start`, or at the earliest article. A lattice uses those nearest `start`.
        """
        corpus = self._corpus
        articles = [at for at in corpus.originals.tolist() if story in (None, corpus.entries[at].story)]
        origin = None if start is None else _find(corpus, start)
        if not articles:
            return []
        if isinstance(options, CliqueSearch):
            chains = clique_chains(corpus, articles, articles[0] if origin is None else origin, options)
        else:
            if origin is not None:
                nearest = np.argsort(-corpus.similarity_to([origin])[articles], kind="stable")[:AROUND]
                articles = sorted(articles[at] for at in nearest)
            chains = lattice_chains(corpus, articles, options)
        chains.sort(key=lambda chain: -coherence(Similarities.of(corpus.bags(chain))).value)
        return [_described(corpus, chain) for chain in chains[:limit]]


def _find(corpus: Corpus, name: Name) -> int:
    found = corpus.find(name)
    if len(found) == 1:
        return found[0]
    shown = name if isinstance(name, str) else f"{name.source}:{name.id}"
    if not found:
        raise UserError(f"No article is known as “{shown}”. Give its id, SOURCE:ID or URL.")
    refs = [corpus.entries[at].ref for at in found[:3]]
    choices = " or ".join(f"“{ref.source}:{ref.id}”" for ref in refs)
    raise UserError(f"{len(found)} articles are known as “{shown}”. Say which, as in {choices}.")


def _described(corpus: Corpus, chain: list[int], **options: Any) -> Chain:
    entries = (corpus.entries[at] for at in chain)
    articles = [
        ChainArticle(e.ref.source, e.ref.id, e.headline, e.url, iso_time(e.time), e.story) for e in entries
    ]
    return build(Chain, measure(corpus.bags(chain), **options), articles=articles)
