"""Decides which of a document's candidate pairs hold an attitude, by the model or by POLAR's lexicon."""

from collections.abc import Iterable, Iterator, Sequence
from math import exp, log

from agents.polarization.candidates import Candidate, joined_pairs, path_score
from agents.polarization.issues import THINGS
from agents.polarization.records import Attitude
from agents.polarization.syntax import Tree
from agents.text.linear import sigmoid
from agents.text.mentions import Mention, Named

# The neural model judges a document's best few pairs, and more if they are promising. That bounds its cost.
ALWAYS_JUDGED, MAX_JUDGED, PROMISING = 3, 12, 0.27
REPEATED = 0.6  # a pair's chance is cut to this share for each better sentence on the same two entities
# The share to which it is cut if either entity has only one, two, or more mentions in the document.
PROMINENCE = (0.6, 0.8, 1.0)
THING = 0.4  # in place of that for a law, a product or an event, which takes no side
LEAST_CHANCE = 0.1  # by the linear model; a pair under it is never judged
# The shares in which the two models' log odds are mixed.
NEURAL_SHARE, LINEAR_SHARE = 0.75, 0.35
# Most pairs are neutral, and in few does the holder come second, so neither need be likelier than the rest.
BACKWARD_ODDS, REPORTED_ODDS = 4.0, 1 / 3
TEMPERATURE = 3  # a score is the log odds over this, so that sure sentences can still be told apart
WISHED = 0.4  # the highest score of a deed that is only asked for, which is too low to make an edge


def shortlist(candidates: Iterable[Candidate], entities: list[Named]) -> list[Candidate]:
    """The likeliest pairs, with a preference for the document's main actors, and for pairs not yet taken."""
    ranked, seen = [], dict[frozenset[int], int]()
    likely = ((_leaning_backward(c), c) for c in candidates if c.chance >= LEAST_CHANCE)
    for chance, candidate in sorted(likely, key=lambda item: -item[0]):
        pair = frozenset((candidate.first.entity, candidate.second.entity))
        prominence = min(_prominence(entities[entity]) for entity in pair)
        better = seen.get(pair, 0)
        ranked.append((chance * prominence * REPEATED**better, candidate))
        seen[pair] = better + 1
    best = sorted(ranked, key=lambda item: -item[0])[:MAX_JUDGED]
    return [candidate for i, (worth, candidate) in enumerate(best) if i < ALWAYS_JUDGED or worth >= PROMISING]


def _leaning_backward(candidate: Candidate) -> float:
    """The chance of an attitude, with the allowance that `judged` makes for a holder who comes second."""
    if not candidate.log_odds:
        return candidate.chance
    odds = [exp(value) for value in candidate.log_odds]
    return 1 - 1 / (1 + sum(odds[:2]) + BACKWARD_ODDS * sum(odds[2:]))


def _prominence(entity: Named) -> float:
    return THING if entity.type in THINGS else PROMINENCE[min(max(entity.mentions, 1), len(PROMINENCE)) - 1]


def judged(candidate: Candidate, log_odds: Sequence[float]) -> Attitude | None:
    """The attitude, if any, given the neural model's log odds."""
    both = zip(log_odds, candidate.log_odds or (0, 0, 0, 0), strict=True)
    odds = [exp(NEURAL_SHARE * neural + LINEAR_SHARE * linear) for neural, linear in both]
    # In a quotation the words are the speaker's, so the attitude can only be theirs.
    backward_odds = 0 if candidate.is_quotation else BACKWARD_ODDS
    liked, disliked = (odds[sign] + backward_odds * odds[sign + 2] for sign in (0, 1))
    if max(liked, disliked) < REPORTED_ODDS * (1 + min(liked, disliked)):
        return None
    is_negative = disliked > liked
    forward, backward = odds[is_negative::2]
    first, second = candidate.first, candidate.second
    holder, target = (first, second) if forward >= backward_odds * backward else (second, first)
    score = sigmoid(log(max(liked, disliked) / (1 + min(liked, disliked))) / TEMPERATURE)
    if candidate.wished and holder is first:
        score = min(score, WISHED)
    named = not (first.pronoun or second.pronoun or candidate.is_quotation)
    signed = round(-score if is_negative else score, 2)
    return Attitude(holder.entity, target.entity, signed, candidate.sentence, candidate.path_score, named)


def by_path(tree: Tree, mentions: list[Mention]) -> Iterator[Attitude]:
    """POLAR's method gives no direction, so the holder is whichever acts, or else comes first."""
    for a, b, path in joined_pairs(tree, mentions):
        if score := path_score(tree, path):
            swap = tree.frame(a.head, b.head) is None and tree.frame(b.head, a.head) is not None
            holder, target = (b, a) if swap else (a, b)
            yield Attitude(holder.entity, target.entity, score, a.sentence, score)
