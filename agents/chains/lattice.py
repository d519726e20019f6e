"""Builds chains from a concept lattice of articles and words: Tekir, Sezerer and Toprak (2017), part 3."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from agents.chains.corpus import Corpus
from agents.chains.minedge import Matrix
from agents.chains.options import LatticeSearch, Step

MAX_STARTS = 100


@dataclass(frozen=True)
class Concept:
    """A closed word set: some words and all the articles that contain them, which share no other word."""

    words: frozenset[int]  # columns of the counts
    articles: tuple[int, ...]  # rows


def concepts(counts: Matrix, min_articles: int, limit: int) -> list[Concept]:
    """The concepts with a word and at least `min_articles`, the largest word sets first.

    They are found from the most general on, so past `limit` it is the most specific that are missed.
    """
    holders = [int.from_bytes(np.packbits(column > 0, bitorder="little"), "little") for column in counts.T]
    extents = [(1 << len(counts)) - 1]
    seen, found = set(extents), []
    for extent in extents:  # grows as it is read
        words = frozenset(word for word, held in enumerate(holders) if held & extent == extent)
        if words and extent.bit_count() >= min_articles:
            bits = np.frombuffer(extent.to_bytes(len(counts) // 8 + 1, "little"), np.uint8)
            articles = np.flatnonzero(np.unpackbits(bits, bitorder="little"))
            found.append(Concept(words, tuple(articles.tolist())))
            if len(found) == limit:
                break
        for held in holders:
            narrower = extent & held
            if narrower not in seen and narrower.bit_count() >= min_articles:
                seen.add(narrower)
                extents.append(narrower)
    return sorted(found, key=lambda concept: (-len(concept.words), -len(concept.articles)))


def descent(lattice: list[Concept], counts: Matrix, step: Step) -> list[Concept]:
    """A path from the concept with the most words, which drops one word at each step.

    The report's `documents` variant counts the wider concept's articles that contain the dropped word. That
    number is the same for every possible step, so this uses their share instead.
    """
    path = lattice[:1]
    while path and (wider := [concept for concept in lattice if concept.words < path[-1].words]):
        # Words that always go together can only be dropped together.
        steps = [concept for concept in wider if len(concept.words) == len(wider[0].words)]
        if step == "documents":
            path.append(min(steps, key=lambda concept: len(concept.articles)))
        else:
            path.append(max(steps, key=lambda concept: _dropped(counts, path[-1], concept).sum()))
    return path


def lattice_chains(corpus: Corpus, articles: list[int], options: LatticeSearch) -> list[list[int]]:
    """One chain for each article of the top concept, with an article from each concept on the way down."""
    totals = np.bincount(articles, minlength=len(corpus.entries)).astype(np.int32) @ corpus.counts
    commonest = np.argsort(-totals, kind="stable")[: options.words]
    counts = np.asfortranarray(corpus.counts[:, commonest][articles].toarray())
    least = max(int(np.ceil(options.support * len(articles) - 1e-9)), 1)
    path = descent(concepts(counts, least, options.max_concepts), counts, options.step)
    if len(path) < 2:
        return []
    dropped = [_dropped(counts, narrow, wide) for narrow, wide in pairwise(path)]
    totals = counts.sum(axis=1).tolist()
    starts = sorted(path[0].articles, key=lambda row: -totals[row])[:MAX_STARTS]
    by_frequency = [np.argsort(-frequency, kind="stable") for frequency in dropped]
    chains: dict[tuple[int, ...], None] = {}
    for start in starts:
        chain = [start]
        nearest = corpus.similarity_to([articles[start]])[articles] if options.pick == "nearest" else None
        for concept, order in zip(path[1:], by_frequency, strict=True):
            if nearest is not None:
                order = np.argsort(-nearest[list(concept.articles)], kind="stable")
            ranked = (concept.articles[at] for at in order)
            chain.append(next(row for row in ranked if row not in chain))  # each concept adds an article
        built = [articles[row] for row in chain]
        chains[tuple(sorted(built) if options.in_time_order else built)] = None
    return [list(chain) for chain in chains]


def _dropped(counts: Matrix, narrow: Concept, wide: Concept) -> Matrix:
    """How often each article of the wider concept uses the words that the step drops."""
    return np.asarray(counts[np.ix_(wide.articles, sorted(narrow.words - wide.words))].sum(axis=1))
