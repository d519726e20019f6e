"""Measures a sentence against what its story has said, for the two learned models.

The cosine is from the vector space model. Rare words, segments, context and pronouns are from SumSeg
(Schiffman and McKeown, "Context and Learning in Novelty Detection", 2005).
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import log, log1p, sqrt
from typing import NamedTuple

from agents.novelty import records as is_
from agents.novelty.changes import Change, change_in
from agents.novelty.claims import Claim, amount_key, turn_key
from agents.novelty.memory import Memory, best_match, count_matches
from agents.text.figures import TOLLS, Figure


class TopicStems(NamedTuple):
    """The stems that define what is relevant."""

    stems: frozenset[str]
    needed: int  # a sentence with this many of them names the topic in full


class NoveltyVector(NamedTuple):
    new_share: float  # of its stems, those in no other article
    rare_words: float  # its stems, each weighted by how rare it is in the story
    usual_words: float  # the mean log of how many sentences have each stem
    rare_segments: float  # likewise its pairs of neighbouring stems: old words may say a new thing
    cosine: float  # with the nearest sentence
    covered: float  # the share of its stems that two earlier sentences supply
    contained: float  # one earlier sentence has them all
    new_names: float
    new_figures: float
    toll: float
    new_toll: float
    freshness: float  # how much the story's recent sentences have added
    new_and_fresh: float
    harm: float  # it tells of casualties or damage
    length: float
    boilerplate: float
    fragment: float
    statement: float
    quote: float
    capitals: float


class RelevanceVector(NamedTuple):
    topic: float  # how much of the topic it names
    profile: float  # how usual its other stems are in the sentences that name the topic
    profile_total: float
    document_topic: float
    context: float
    pronoun_context: float  # the context, if the sentence refers back to it
    place: float
    unfamiliar: float
    unfamiliar_and_fresh: float  # strange words are likelier to belong while a story is still unfolding
    capitals: float
    statement: float
    past: float
    attributed: float
    personal: float


@dataclass(slots=True)
class Comparison:
    """How a sentence differs from those before it."""

    features: NoveltyVector
    new: list[str]  # the stems never seen before
    new_figures: list[Figure]
    new_turns: list[str]
    change: Change | None
    repeat: bool  # it has been said in the very same terms
    report: bool  # it is a statement on what has just happened

    @property
    def certain(self) -> bool:
        """Whether the sentence is new, however familiar its words.

        Most changes that headlines, captions and background seem to make are of something else.
        """
        return bool(self.change) and self.report

    @property
    def revises(self) -> bool:
        """Whether the sentence overrules an earlier sentence."""
        return self.change in ("figure", "denial")


def compare(claim: Claim, memory: Memory, earlier: int, familiar: Callable[[str], bool] | None) -> Comparison:
    """`earlier` is the bit set of other articles' sentences. A `familiar` stem does not count as new."""
    stems, shape, known = claim.stems, claim.shape, memory.masks.get
    size = len(stems) or 1
    masks = [known(stem, 0) for stem in stems]
    new = [stem for stem, mask in zip(stems, masks, strict=True) if not mask]
    unindexed = len(new)
    if familiar:
        new = [stem for stem in new if not familiar(stem)]
    if memory.faded:
        new = [stem for stem in new if not memory.has_faded(stem)]
    faded = unindexed - len(new)
    planes = count_matches(filter(None, masks))
    shared, nearest = best_match(planes, -1)
    cosine, also = 0.0, 0
    if shared:
        bit = 1 << nearest
        cosine = shared / sqrt(size * (memory.sentences[nearest].count(" ") + 1))
        also = best_match(count_matches([mask for mask in masks if mask and not mask & bit]), -1)[0]
    figures = [figure for figure in shape.figures if not memory.knows(amount_key(figure))]
    change = change_in(claim, figures, memory, planes, earlier, nearest)
    said, counts = claim.said, list(map(int.bit_count, masks))
    freshness = log(memory.freshness + 0.01)
    features = NoveltyVector(
        (len([mask for mask in masks if not mask & earlier]) - faded) / size,
        log1p(sum([1 / (1 + count) for count in counts]) - faded / 2),
        sum(map(log1p, counts)) / size,
        sum([1 / (1 + (a & b).bit_count()) for a, b in pairwise(masks)]) / max(1, size - 1),
        cosine,
        (shared + also) / size,
        shared == len(stems) and not figures and not change,
        log1p(len([name for name in claim.names if name in new])),
        log1p(len(figures)),
        _has_toll(shape.figures),
        _has_toll(figures),
        freshness,
        freshness * len(new) / size,
        *claim.form,
    )
    repeat = not stems or (shared == size and memory.sentences[nearest] == said) or memory.has_faded(said)
    turns = [turn for turn in shape.turns if not memory.knows(turn_key(turn))]
    report = (
        is_.is_statement(shape.traits) and not shape.traits & is_.BACKGROUND and not claim.form.boilerplate
    )
    return Comparison(features, new, figures, turns, None if repeat else change, repeat, report)


def _has_toll(figures: list[Figure]) -> bool:
    return bool(figures) and any(figure.unit in TOLLS for figure in figures)


def relevance_vector(
    claim: Claim,
    memory: Memory,
    about: TopicStems,
    novelty: NoveltyVector,
    place: int,
    context: float,
    whole: float,
) -> RelevanceVector:
    """`context` and `whole` are the shares of the topic in the sentences just before, and in the document."""
    stems, traits, known, anchors = claim.stems, claim.shape.traits, memory.masks.get, memory.anchors
    others = [stem for stem in stems if stem not in about.stems]
    scale = 20 / (anchors.bit_count() + 5)
    profile = sum([log1p(scale * (mask & anchors).bit_count()) for mask in map(known, others) if mask])
    unfamiliar = 1 - novelty.cosine
    return RelevanceVector(
        min(1.0, (len(stems) - len(others)) / about.needed),
        profile / (len(stems) or 1),
        log1p(profile),
        whole,
        context,
        context if traits & is_.REFERS_BACK else 0.0,
        log1p(place),
        unfamiliar,
        unfamiliar * novelty.freshness,
        claim.form.capitals,
        claim.form.statement,
        bool(traits & is_.PAST),
        bool(traits & is_.ATTRIBUTED),
        bool(traits & is_.PERSONAL),
    )
