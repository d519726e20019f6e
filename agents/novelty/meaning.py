"""Finds restatements and contradictions, by putting an article's few doubtful sentences to the cascade."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

from agents.novelty import records as is_
from agents.novelty.article import Article
from agents.novelty.claims import MAX_WORDS, Claim, calls_false, denial_key
from agents.novelty.contradictions import could_contradict
from agents.novelty.memory import best_match, count_matches
from agents.novelty.memory_store import Past, Remembered
from agents.novelty.model import THRESHOLD
from agents.novelty.scoring import ScoredSentence, at_least_novel
from agents.text.cascade import Cascade

MIN_SHARED = 3  # stems, with the nearest earlier sentence
# The model finds a sentence entailed only if nearly all of it is, so a call is wasted on one with many
# stems that its premises lack.
MAX_UNCOVERED, MIN_COVERED = 3, 0.6
YOUNG_STORY = 20  # sentences; words tell least in a story this short, so more of it goes to the model
RIVALS = 2  # earlier sentences with as many shared stems, among which vectors choose
BRIEF = 3  # sentences; the opening of an article this short is all its news, and is always judged
SHORT = 20  # sentences; an article this short is read whole, so its old-looking sentences are judged too
TEMPERATURE = 2  # on news the model is overconfident, by about this factor in log odds
SURE = 0.9  # the least probability at which the model is taken at its word
SAME_SUBJECT = 0.4  # the least cosine of two sentences that contradict each other
_JUST_UNDER = THRESHOLD - 0.01


@dataclass(frozen=True)
class Judged:
    scored: ScoredSentence
    contradiction: float
    contradicts: Remembered | None = None


def check_meaning(
    article: Article, sentences: list[ScoredSentence], past: Past, cascade: Cascade
) -> list[Judged]:
    """Revises the novelty of the sentences that the budget allows, and scores them for contradiction."""
    usable = [s for s in sentences if not s.comparison.repeat and s.claim.shape.words <= MAX_WORDS]
    suspects = [(s, other) for s in usable if (other := _opponent(s.claim, past, article.document.time))]
    judged: dict[int, Judged] = {}
    for scored, opponent in suspects:
        if found := _judge(scored, [opponent], past, cascade, opposed=True):
            judged[scored.place] = found
    for scored in _in_doubt([s for s in usable if s.place not in judged], past, len(article)):
        premises = _premises(scored.claim, past, cascade) if cascade.verdicts_left else []
        if premises and (found := _judge(scored, premises, past, cascade, opposed=False)):
            judged[scored.place] = found
    return list(judged.values())


def _judge(
    scored: ScoredSentence, premises: list[Remembered], past: Past, cascade: Cascade, *, opposed: bool
) -> Judged | None:
    """`opposed` says that the one premise speaks of the same thing, and so may be quoted."""
    text, opponent = scored.claim.sentence.text, premises[0]
    if not (verdict := cascade.judge([premise.text for premise in premises], text)):
        return None
    # The model calls any two sentences on different things a contradiction.
    suspect = (
        opposed and verdict.contradicted >= SURE and cascade.similarity(text, opponent.text) >= SAME_SUBJECT
    )
    # A real contradiction holds in both directions, and most of the model's mistakes hold in only one.
    reverse = cascade.judge([text], opponent.text) if suspect else None
    if reverse and reverse.contradicted >= SURE:
        scored.rescore(at_least_novel)
        return Judged(scored, round(min(verdict.contradicted, reverse.contradicted), 4), opponent)
    # The model may take "talks to end it" for "it ended", so it must be sure to overrule a change.
    # It is poor at numbers, and finds "75 died" in "73 died", so it has no say on those.
    counts = scored.comparison.change == "figure" or scored.comparison.features.new_toll
    if verdict.entailed >= SURE and not counts:
        scored.comparison.change = None
    if not (scored.comparison.certain or counts):
        scored.rescore(lambda novelty: _restated(novelty, verdict.entailed, past.articles))
    # A debunking often words a claim just as its believers do, so it counts too that one side calls it false.
    denied = calls_false(scored.claim.stems) != any(premise.debunks for premise in premises)
    return Judged(scored, round(_JUST_UNDER * (verdict.contradicted + denied) / 2, 6))


def _restated(novelty: float, entailed: float, earlier: int) -> float:
    """The chance that a sentence is new by its words and is not entailed either.

    The more `earlier` articles there are, the likelier it is that some sentence has the same words by chance.
    That misleads the model, so it counts for less. A sentence that it is sure is entailed is never novel.
    """
    unstated = 1 / (1 + (entailed / max(1 - entailed, 1e-6)) ** (1 / TEMPERATURE))
    return float(min(novelty * unstated ** (1 / earlier), _JUST_UNDER if entailed >= SURE else 1))


def _opponent(claim: Claim, past: Past, time: int) -> Remembered | None:
    """The earlier sentence that this one may contradict. One that differs in a negation comes first."""
    if not is_.is_statement(claim.shape.traits):
        return None
    planes = count_matches(past.masks(claim.stems))
    if claim.denied:
        opposite = past.mask(claim.denied[0]) & ~past.mask(denial_key(""))
    else:
        opposite = reduce(or_, past.masks(map(denial_key, claim.stems)), 0)
    for among in filter(None, (opposite, past.sentences)):
        shared, number = best_match(planes, among)
        enough = shared >= max(MIN_SHARED, len(claim.stems) / 3)
        if enough and (earlier := past.recall(number)) and could_contradict(claim, time, earlier):
            return earlier
    return None


def _in_doubt(sentences: list[ScoredSentence], past: Past, length: int) -> list[ScoredSentence]:
    """The opening sentence, and then the statements that could be shown as news though few words are new."""
    young, brief = past.sentences.bit_count() <= YOUNG_STORY, length <= BRIEF
    most_uncovered, doubts = MAX_UNCOVERED * (2 if young else 1), []
    for scored in sentences:
        stems, stated = scored.claim.stems, is_.could_be_news(scored.claim.shape.traits)
        opens = scored.place == 0 and (brief or stated)
        # A verdict can only lower novelty, so on a sentence that is old already it changes just its rank.
        shown = scored.novelty >= THRESHOLD or (length <= SHORT and (young or opens))
        if not (shown and (opens or (stated and scored.relevant))):
            continue
        masks = past.masks(stems)
        shared, nearest = best_match(count_matches(masks), past.sentences)
        if shared < (1 if opens else MIN_SHARED):
            continue
        uncovered = len(stems) - shared - _complement(masks, nearest)[0]
        covered = 1 - uncovered / len(stems)
        if (opens and brief) or (uncovered <= most_uncovered and (opens or young or covered >= MIN_COVERED)):
            doubts.append((opens + covered, scored))
    return [scored for _, scored in sorted(doubts, key=lambda doubt: -doubt[0])]


def _premises(claim: Claim, past: Past, cascade: Cascade) -> list[Remembered]:
    """The nearest earlier sentence and the one that has most of the other stems, in the story's order."""
    masks = past.masks(claim.stems)
    rivals = {
        n: earlier.text for n in _best(count_matches(masks), past.sentences) if (earlier := past.recall(n))
    }
    if not rivals:
        return []
    nearest = list(rivals)[cascade.nearest(claim.sentence.text, list(rivals.values()))]
    also, second = _complement(masks, nearest)
    return [earlier for n in sorted([nearest, second][: 1 + bool(also)]) if (earlier := past.recall(n))]


def _best(planes: list[int], among: int) -> Iterator[int]:
    """The latest few of the sentences that have the highest count."""
    most = best_match(planes, among)[0]
    for _ in range(RIVALS):
        count, number = best_match(planes, among)
        if count < most or number < 0:
            return
        yield number
        among ^= 1 << number


def _complement(masks: list[int], nearest: int) -> tuple[int, int]:
    """The `best_match` for the stems that the nearest sentence lacks."""
    return best_match(count_matches(mask for mask in masks if not mask >> nearest & 1), -1)
