"""Decides which of a document's candidate pairs hold an attitude, by the model or by POLAR's lexicon."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import exp, log

from agents.polarization.candidates import Candidate, joined_pairs, path_score
from agents.polarization.records import Attitude
from agents.polarization.syntax import Tree
from agents.text.linear import sigmoid
from agents.text.mentions import Mention

# The neural model judges this many of a document's pairs, which bounds its cost.
MAX_JUDGED = 6
REPEATED = 0.6  # a pair's chance is cut to this share for each better sentence on the same two entities
LEAST_CHANCE = 0.1  # by the linear model; a pair under it is never judged
# The shares in which the two models' log odds are mixed.
NEURAL_SHARE, LINEAR_SHARE = 0.5, 0.5
# Most pairs are neutral, and in few does the holder come second, so neither need be likelier than the rest.
BACKWARD_ODDS, REPORTED_ODDS = 4.0, 1 / 3
TEMPERATURE = 3  # the models are too sure of themselves, so a score is their log odds over this


def shortlist(candidates: Iterable[Candidate], size: int = MAX_JUDGED) -> list[Candidate]:
    """The likeliest pairs, with a preference for pairs of different entities."""
    ranked, seen = [], Counter[frozenset[int]]()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.chance):
        if (chance := candidate.chance) >= LEAST_CHANCE:
            entities = frozenset((candidate.first.entity, candidate.second.entity))
            ranked.append((chance * REPEATED ** seen[entities], candidate))
            seen[entities] += 1
    return [candidate for _, candidate in sorted(ranked, key=lambda item: -item[0])[:size]]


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
