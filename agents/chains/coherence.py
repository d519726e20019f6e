"""Calibrated coherence: how likely each link is to join two articles of one story, with repeats penalised.

The measure is this project's own. Like the minedge of Shahaf and Guestrin (2010), it follows the weakest
link. Its model is described in training/cards/chains.md.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, count

import msgspec
import numpy as np

from agents.chains.minedge import Matrix
from agents.chains.profiles import Profile
from agents.text.linear import Linear
from agents.text.vectors import damped, unit_rows

STEM_LETTERS = 4  # joins "Libya" and "Libyan", in any language that inflects at the end
CONTEXT_DECAY = 0.8  # an article's weight is multiplied by this with each step away from a link
COSINE_FLOOR = 0.01
MIN_SIZE = 10
POWER = -3  # of the mean of a chain's links: 1 would be their average, and −∞ their minimum
SAME = 0.999  # the cosine from which an article is a repeat
NEAR = 0.85  # the cosine from which it counts as a partial repeat


@cache
def link_model() -> Linear:
    return msgspec.json.decode((files("agents.chains") / "link_model.json").read_bytes(), type=Linear)


@dataclass(frozen=True)
class Bags:
    """Bags of words, as matrices with a row for each article and a column for each word."""

    words: list[str]
    counts: Matrix
    weights: Matrix  # rows of length 1

    @classmethod
    def of(cls, profiles: Sequence[Profile]) -> "Bags":
        used = list(chain.from_iterable(profile.words for profile in profiles))
        words, columns = _numbered(used)
        rows = np.repeat(np.arange(len(profiles)), [len(profile.words) for profile in profiles])
        counts, weights = np.zeros((2, len(profiles), len(words)))
        counts[rows, columns] = list(chain.from_iterable(profile.counts for profile in profiles))
        weights[rows, columns] = list(chain.from_iterable(profile.weights for profile in profiles))
        return cls(words, counts, unit_rows(weights))

    def heaviest(self, weights: Matrix, limit: int) -> list[str]:
        """The words with the greatest positive `weights`, which has one value for each word."""
        present = np.flatnonzero(weights > 0)
        return [self.words[i] for i in present[np.argsort(-weights[present], kind="stable")[:limit]]]


@dataclass(frozen=True)
class Similarities:
    """Cosine similarities between all pairs of some articles."""

    specific: Matrix  # over words weighted by rarity: the same names, places and figures
    subject: Matrix  # over unweighted stems: the same kind of news
    sizes: Matrix  # each article's number of words

    @classmethod
    def of(cls, bags: Bags) -> "Similarities":
        stems, stem_of = _numbered([word[:STEM_LETTERS] for word in bags.words])
        by_stem = [np.bincount(stem_of, row, len(stems)) for row in bags.counts]
        subject = unit_rows(damped(np.array(by_stem, dtype=float).reshape(len(bags.counts), len(stems))))
        sizes = (bags.counts > 0).sum(axis=1).astype(float)
        return cls(bags.weights @ bags.weights.T, subject @ subject.T, sizes)

    def among(self, articles: Sequence[int]) -> "Similarities":
        at = np.array(articles, dtype=np.intp)
        return Similarities(self.specific[at[:, None], at], self.subject[at[:, None], at], self.sizes[at])

    def pair_strengths(self) -> Matrix:
        """The strength of each pair as a chain of its own."""
        return _probability(_features(self.specific, self.subject, np.minimum.outer(*[self.sizes] * 2)))

    def group_strength(self, these: Sequence[int], those: Sequence[int]) -> float:
        """The strength of a link between two groups of articles."""
        pairs = np.ix_(these, those)
        size = np.minimum.outer(self.sizes, self.sizes)[pairs].mean()
        return float(_probability(_features(self.specific[pairs].mean(), self.subject[pairs].mean(), size)))


@dataclass(frozen=True)
class Coherence:
    value: float
    strengths: list[float]  # of each link; 0 for one that leads to a repeat
    repeats: list[bool]


def coherence(similarities: Similarities) -> Coherence:
    """A power mean of the links' strengths, times the share of links that bring something new.

    The mean is dominated by the weakest link, but a second weak link lowers it further.
    Repeats are removed before links are scored, so padding a chain can only lower its value.
    """
    links = len(similarities.sizes) - 1
    if links < 1:
        return Coherence(0.0, [], [])
    seen = np.tril(similarities.subject, k=-1).max(axis=1)[1:]
    fresh = seen < SAME
    strengths, value = np.zeros(links), 0.0
    if fresh.any():
        distinct = similarities if fresh.all() else similarities.among([0, *np.flatnonzero(fresh) + 1])
        strengths[fresh] = _probability(link_features(distinct))
        news = np.sqrt(np.minimum((1 - seen[fresh]) / (1 - NEAR), 1)).sum() / links
        value = float(news * (strengths[fresh] ** POWER).mean() ** (1 / POWER))
    return Coherence(value, strengths.tolist(), (~fresh).tolist())


def link_features(similarities: Similarities) -> Matrix:
    """The model's features for each link of a chain of distinct articles.

    Each end of a link is compared with the articles on the other side of it, and with the subject of the
    whole chain. So one very short article does not break a coherent chain.
    """
    before, after, around = _contexts(len(similarities.sizes))
    follows = (similarities.specific * before).sum(axis=1)[1:]
    leads = (similarities.specific * after).sum(axis=1)[:-1]
    belongs, sizes = (similarities.subject * around).sum(axis=1), similarities.sizes
    return _features(
        np.minimum(follows, leads), np.minimum(belongs[1:], belongs[:-1]), np.minimum(sizes[1:], sizes[:-1])
    )


def _features(specific: Matrix, subject: Matrix, size: Matrix) -> Matrix:
    """An article's size is a feature because long articles share words by chance."""
    columns = specific + COSINE_FLOOR, subject + COSINE_FLOOR, np.maximum(size, MIN_SIZE)
    return np.asarray(np.log(np.stack(columns, axis=-1)))


def _probability(features: Matrix) -> Matrix:
    return np.asarray(1 / (1 + np.exp(-link_model().logits(features))))


@lru_cache(32)
def _contexts(articles: int) -> list[Matrix]:
    """Each article's weights for those before it, those after it, and all others. Rows sum to 1 or 0."""
    steps = np.abs(np.subtract.outer(np.arange(articles), np.arange(articles)))
    near = np.where(steps > 0, CONTEXT_DECAY**steps, 0)
    sides = np.tril(near), np.triu(near), near
    return [side / np.maximum(side.sum(axis=1, keepdims=True), CONTEXT_DECAY) for side in sides]


def _numbered(items: list[str]) -> tuple[list[str], np.typing.NDArray[np.intp]]:
    """The distinct items in order of first use, and each item's place among them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    places = np.fromiter(map(numbers.__getitem__, items), np.intp, len(items))
    return list(numbers), places
