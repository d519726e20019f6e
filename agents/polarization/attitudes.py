"""Scores the attitude between two mentions in one sentence."""

from statistics import fmean

from agents.polarization.mentions import Mention
from agents.polarization.syntax import Tree


def path_score(tree: Tree, a: int, b: int) -> float:
    """POLAR's score: the mean polarity of the lexicon's words on the dependency path between two tokens."""
    up, top, down = tree.path(a, b) or ([], a, [])
    values = [tree.polarity(token) for token in (*up, top, *down) if token in tree.cues]
    return round(fmean(values), 2) if values else 0.0


def by_lexicon(tree: Tree, a: Mention, b: Mention) -> tuple[Mention, Mention, float]:
    """Holder, target and score."""
    frame = tree.frame(a.head, b.head)
    if frame is None and (frame := tree.frame(b.head, a.head)):
        a, b = b, a
    if frame and frame.how == "effect":
        a, b = b, a
    return a, b, frame.score if frame else 0.0
