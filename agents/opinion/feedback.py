"""Learns from users' labels, by passive-aggressive updates (Crammer et al., 2006) to a fixed model."""

from collections.abc import Sequence

from agents.opinion.records import SENTIMENTS
from agents.opinion.tables import LabelUpdate
from agents.text.hashes import fingerprint32
from agents.text.negation import negated_tokens
from agents.text.tokens import tokenize

UNIT = 1_000_000  # weights are whole numbers, so that undoing an update is exact
MARGIN = 1.0  # how far the right sentiment's logit should be ahead
LARGEST_STEP = 0.15  # the most that one label moves a word's weight, so a wrong label does little harm


def _features(text: str, lang: str) -> list[int]:
    tokens = tokenize(text, lang)
    marked = zip(tokens, negated_tokens(tokens, lang), strict=True)
    return sorted(
        {
            fingerprint32(f"{lang} {flag} {token}")
            for token, flag in marked
            if token != "@user" and (len(token) > 2 or not token.isascii())
        }
    )


class FeedbackWeights:
    """Word weights that are added to the model's logits. They are the sum of the stored updates."""

    def __init__(self) -> None:
        self._weights: dict[int, list[int]] = {}

    def corrected(self, logits: Sequence[float], text: str, lang: str) -> list[float]:
        if not self._weights:
            return list(logits)
        rows = [row for row in map(self._weights.get, _features(text, lang)) if row]
        return [logit + sum(row[i] for row in rows) / UNIT for i, logit in enumerate(logits)]

    def update(self, logits: Sequence[float], text: str, lang: str, label: str) -> LabelUpdate:
        """The least change that puts `label` ahead by the margin. Pass it to `add` to apply it."""
        now, right = self.corrected(logits, text, lang), SENTIMENTS.index(label)
        rival = max((i for i in range(len(now)) if i != right), key=now.__getitem__)
        loss, features = MARGIN + now[rival] - now[right], _features(text, lang)
        steps = [0] * len(now)
        if loss <= 0 or not features:
            return LabelUpdate(label=label, features=[], steps=steps)
        steps[right] = round(UNIT * min(LARGEST_STEP, loss / (2 * len(features))))
        steps[rival] = -steps[right]
        return LabelUpdate(label=label, features=features, steps=steps)

    def add(self, update: LabelUpdate) -> None:
        self._move(update.features, update.steps)

    def remove(self, update: LabelUpdate) -> None:
        self._move(update.features, [-step for step in update.steps])

    def _move(self, features: list[int], steps: list[int]) -> None:
        for feature in features:
            before = self._weights.pop(feature, [0] * len(steps))
            after = [weight + step for weight, step in zip(before, steps, strict=True)]
            if any(after):
                self._weights[feature] = after
