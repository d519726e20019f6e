"""Measures a sentence against what its story has said, for the two learned models."""

from dataclasses import dataclass
from itertools import pairwise
from math import log1p, sqrt
from typing import Literal, NamedTuple

from agents.novelty import english
from agents.novelty import records as is_
from agents.novelty.claims import Claim, amount_key, denial_key, unit_key
from agents.novelty.memory import Memory, fullest, tally
from agents.novelty.records import Figure

Change = Literal["figure", "denial"]
SAME_MATTER = 0.5  # the share of its stems that a sentence has in common with one that it revises


class NoveltyFeatures(NamedTuple):
    new_words: float
    new_share: float
    cosine: float
    new_pairs: float
    new_names: float
    new_figures: float


class RelevanceFeatures(NamedTuple):
    topic: float
    centrality: float
    clause: float
    personal: float
    context: float


@dataclass(slots=True)
class Comparison:
    features: NoveltyFeatures
    new: list[str]  # the stems never seen before
    new_figures: list[Figure]
    change: Change | None
    repeat: bool


def compare(claim: Claim, memory: Memory, earlier: int) -> Comparison:
    """`earlier` is the bit set of the sentences of other articles."""
    stems, masks = claim.stems, memory.masks
    found = [masks[stem] for stem in stems if stem in masks]
    new = [stem for stem in stems if stem not in masks and not memory.has_faded(stem)]
    planes = tally(found)
    shared, nearest = fullest(planes, -1)
    size = len(stems) or 1
    figures = [f for f in claim.shape.figures if not memory.knows(amount_key(f))]
    change = _change(claim, memory, planes, earlier, figures)
    features = NoveltyFeatures(
        new_words=log1p(len(new)),
        new_share=len(new) / size,
        cosine=shared / sqrt(size * (memory.sentences[nearest].count(" ") + 1)) if shared else 0.0,
        new_pairs=sum(not a & b for a, b in pairwise(found)) / size,
        new_names=log1p(sum(name in new for name in claim.names)),
        new_figures=bool(figures),
    )
    repeat = (shared == len(stems) and not figures and not change) or memory.has_faded(" ".join(claim.keys))
    return Comparison(features, new, figures, change, repeat)


def _change(
    claim: Claim, memory: Memory, planes: list[int], earlier: int, figures: list[Figure]
) -> Change | None:
    masks, enough = memory.masks, max(2.0, SAME_MATTER * (len(claim.stems) - len(figures)))
    for figure in figures:
        if counted := masks.get(unit_key(figure), 0) & earlier:
            if figure.unit in english.TOLLS or fullest(planes, counted)[0] >= enough:
                return "figure"
    for stem in claim.denied:
        if not memory.knows(denial_key(stem)) and fullest(planes, masks.get(stem, 0) & earlier)[0] >= enough:
            return "denial"
    return None


def situate(claim: Claim, memory: Memory, topic: frozenset[str], context: float) -> RelevanceFeatures:
    masks, traits = memory.masks, claim.shape.traits
    said = len(memory.sentences) + 1
    return RelevanceFeatures(
        topic=min(1.0, len(topic.intersection(claim.stems)) / max(1, min(len(topic), 3))),
        centrality=log1p(sum(masks.get(stem, 0).bit_count() for stem in claim.stems) / said),
        clause=bool(traits & is_.CLAUSE),
        personal=bool(traits & is_.PERSONAL),
        context=context,
    )
