"""Decides which of a document's candidate pairs hold an attitude, by the model or by POLAR's lexicon."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import exp

from agents.polarization.candidates import Candidate, joined_pairs, path_score
from agents.polarization.records import Attitude
from agents.polarization.syntax import Tree
from agents.text.mentions import Mention

# The neural model judges this many of a document's pairs, which bounds its cost.
MAX_JUDGED = 6
REPEATED = 0.6  # a pair's chance is cut to this share for each better sentence on the same two entities
LEAST_CHANCE = 0.1  # by the linear model; a pair under it is never judged
# The two models' log odds are mixed in these shares. Most pairs are neutral, so an attitude need not be
# likelier than none: it is reported from a lower chance, though it counts in the graph only from a half.
NEURAL_SHARE, LINEAR_SHARE, REPORTED = 0.7, 0.4, 0.3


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
    """The attitude, if any, given the neural model's log odds. Its score is the chance of its sign."""
    if candidate.log_odds:
        pairs = zip(log_odds, candidate.log_odds, strict=True)
        log_odds = [NEURAL_SHARE * neural + LINEAR_SHARE * linear for neural, linear in pairs]
    odds = [exp(value) for value in log_odds]
    if candidate.is_quotation:  # the words are the speaker's, so the attitude can only be theirs
        odds[2:] = 0.0, 0.0
    is_negative = odds[1] + odds[3] > odds[0] + odds[2]
    forward, backward = odds[is_negative::2]
    if (chance := (forward + backward) / (1 + sum(odds))) < REPORTED:
        return None
    first, second = candidate.first, candidate.second
    holder, target = (first, second) if forward >= backward else (second, first)
    named = not (first.pronoun or second.pronoun or candidate.is_quotation)
    score = round(-chance if is_negative else chance, 2)
    return Attitude(holder.entity, target.entity, score, candidate.sentence, candidate.path_score, named)


def by_path(tree: Tree, mentions: list[Mention]) -> Iterator[Attitude]:
    """POLAR's method gives no direction, so the holder is whichever acts, or else comes first."""
    for a, b, path in joined_pairs(tree, mentions):
        if score := path_score(tree, path):
            swap = tree.frame(a.head, b.head) is None and tree.frame(b.head, a.head) is not None
            holder, target = (b, a) if swap else (a, b)
            yield Attitude(holder.entity, target.entity, score, a.sentence, score)
