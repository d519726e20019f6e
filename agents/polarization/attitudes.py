"""Scores the attitudes among the mentions of one sentence, by a linear model or by POLAR's lexicon."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, repeat
from math import exp
from pathlib import Path as FilePath
from statistics import fmean

from agents.parsed import Parsed
from agents.polarization.pair_features import PairFeatures
from agents.polarization.records import Attitude
from agents.polarization.syntax import Frame, Path, Tree
from agents.text.mentions import Mention

MODEL_FILE = FilePath(__file__).with_name("attitudes.npz")
PARTS = ("words", "path", "holder", "target", "pair")
MAX_PATH = 9  # steps; attitudes further apart are rare, and the model cannot tell which they are
# Log odds under which a pair's costliest features are skipped. That is most pairs, and 1 attitude in 200.
LEAST_LOG_ODDS = -1.7
# Most pairs are neutral, so an attitude need not be likelier than none. Chosen by cross-validation.
POSITIVE_ODDS, NEGATIVE_ODDS, BACKWARD_ODDS = 2.0, 1.4, 2.0
# A plain sentence has a strong cue this near its target. Its score is at least this share of the cue's.
PLAIN_STEPS, PLAIN_POLARITY, PLAIN_SHARE = 1, 0.8, 0.75
# The model's score is cut to this share unless a cue this near the target supports it.
SUPPORTING_STEPS, UNSUPPORTED_SHARE = 3, 0.55

# A weight is a complex number: its real part speaks for a positive attitude, its imaginary part for a
# negative one. That sums both at the cost of one.
Model = dict[str, dict[str, complex]]


@cache
def shipped_model() -> Model:
    import numpy as np

    with np.load(MODEL_FILE) as stored:
        features = {part: stored[f"{part}_features"].tobytes().decode().split("\n") for part in PARTS}
        weights = {part: (stored[f"{part}_weights"] @ np.array([1, 1j])).tolist() for part in PARTS}
    return {part: dict(zip(features[part], weights[part], strict=True)) for part in PARTS}


def path_score(tree: Tree, path: Path) -> float:
    """POLAR's score: the mean polarity of the lexicon's words on the dependency path."""
    values = [tree.polarity(token) for token in path.inner if token in tree.cues]
    return round(fmean(values), 2) if values else 0.0


def by_path(tree: Tree, mentions: list[Mention]) -> Iterator[Attitude]:
    """POLAR's method gives no direction, so the holder is whichever acts, or else comes first."""
    for a, b, path in _pairs(tree, mentions):
        if score := path_score(tree, path):
            swap = tree.frame(a.head, b.head) is None and tree.frame(b.head, a.head) is not None
            holder, target = (b, a) if swap else (a, b)
            yield Attitude(holder.entity, target.entity, score, a.sentence, score)


def by_model(parsed: Parsed, tree: Tree, mentions: list[Mention], model: Model) -> Iterator[Attitude]:
    if not (pairs := list(_pairs(tree, mentions))):
        return
    features = PairFeatures(parsed, tree, parsed.sentences[mentions[0].sentence])
    sentence = _total(model["words"], features.words())
    described = {m.start: features.mention(m) for m in mentions}
    holding = {start: _total(model["holder"], found) for start, found in described.items()}
    targeted = {start: _total(model["target"], found) for start, found in described.items()}
    for a, b, path in pairs:
        shared = sentence + _total(model["path"], features.path_words(path))
        shared += _total(model["pair"], features.pair(a, b, path))
        frames = tree.frame(a.head, b.head), tree.frame(b.head, a.head)
        forward = shared + holding[a.start] + targeted[b.start]
        backward = shared + holding[b.start] + targeted[a.start]
        cued = any(frame and frame.cue is not None for frame in frames)
        if not cued and max(forward.real, forward.imag, backward.real, backward.imag) < LEAST_LOG_ODDS:
            continue
        score, is_backward = _decide(
            forward + _total(model["pair"], features.directed(a, b, path, frames[0])),
            backward + _total(model["pair"], features.directed(b, a, path.reversed(), frames[1])),
        )
        score, is_backward = _obeying_grammar(tree, frames, score, is_backward)
        if score:
            holder, target = (b, a) if is_backward else (a, b)
            yield Attitude(holder.entity, target.entity, round(score, 2), a.sentence, path_score(tree, path))


def _pairs(tree: Tree, mentions: list[Mention]) -> Iterator[tuple[Mention, Mention, Path]]:
    for a, b in combinations(mentions, 2):
        path = tree.path(a.head, b.head) if a.entity != b.entity else None
        if path and len(path.up) + len(path.down) <= MAX_PATH and not tree.one_party(path):
            yield a, b, path


def _total(weights: dict[str, complex], features: list[str]) -> complex:
    return sum(map(weights.get, features, repeat(0j)), 0j)


def _decide(forward: complex, backward: complex) -> tuple[float, bool]:
    """From log odds against no attitude: the likelier sign with its share, and whether it is backward."""
    positive, negative = (exp(forward.real), exp(backward.real)), (exp(forward.imag), exp(backward.imag))
    liked = POSITIVE_ODDS * (positive[0] + BACKWARD_ODDS * positive[1])
    disliked = NEGATIVE_ODDS * (negative[0] + BACKWARD_ODDS * negative[1])
    if max(liked, disliked) <= 1:
        return 0.0, False
    odds, sign = (positive, 1) if liked > disliked else (negative, -1)
    return sign * max(liked, disliked) / (1 + liked + disliked), BACKWARD_ODDS * odds[1] > odds[0]


def _obeying_grammar(
    tree: Tree, frames: tuple[Frame | None, Frame | None], score: float, is_backward: bool
) -> tuple[float, bool]:
    """Negation and the passive are rare in the training data, so in a plain sentence grammar decides."""
    supported = False
    for backward, frame in enumerate(frames):
        if frame is None or frame.cue is None:
            continue
        cue = tree.cues[frame.cue]
        if tree.is_negated(frame.cue) and score * cue.polarity > 0:
            score = 0.0
        agrees = score * frame.score > 0
        if frame.score and frame.steps <= PLAIN_STEPS and abs(cue.polarity) >= PLAIN_POLARITY:
            plain = frame.score * PLAIN_SHARE
            return max(score, plain, key=abs) if agrees else plain, bool(backward) != (frame.how == "effect")
        supported = supported or (agrees and frame.steps <= SUPPORTING_STEPS and cue.kind != "doubt")
    return score if supported else score * UNSUPPORTED_SHARE, is_backward
