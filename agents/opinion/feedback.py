"""Online learning: passive-aggressive corrections on top of a fixed model."""

import zlib
from collections.abc import Sequence

from agents.opinion.records import SENTIMENTS
from agents.opinion.tables import Lesson
from agents.text.words import negated, words

UNIT = 1_000_000  # weights are whole numbers, so that taking a lesson back is exact
MARGIN = 1.0  # by which the right sentiment should lead
LARGEST_STEP = 0.15  # of one word's weight in one lesson, so that a wrong label does little harm


def _features(text: str, lang: str) -> list[int]:
    tokens = words(text, lang)
    marked = zip(tokens, negated(tokens, lang), strict=True)
    return sorted(
        {
            zlib.crc32(f"{lang} {flag} {token}".encode())
            for token, flag in marked
            if token != "@user" and (len(token) > 2 or not token.isascii())
        }
    )


class Corrections:
    """The sum of the lessons in force."""

    def __init__(self) -> None:
        self._weights: dict[int, list[int]] = {}

    def corrected(self, logits: Sequence[float], text: str, lang: str) -> list[float]:
        if not self._weights:
            return list(logits)
        rows = [row for row in map(self._weights.get, _features(text, lang)) if row]
        return [logit + sum(row[i] for row in rows) / UNIT for i, logit in enumerate(logits)]

    def lesson(self, logits: Sequence[float], text: str, lang: str, label: str) -> Lesson:
        """The least change that puts `label` ahead by the margin. It is not in force until added."""
        now, right = self.corrected(logits, text, lang), SENTIMENTS.index(label)
        rival = max((i for i in range(len(now)) if i != right), key=now.__getitem__)
        loss, features = MARGIN + now[rival] - now[right], _features(text, lang)
        steps = [0] * len(now)
        if loss <= 0 or not features:
            return Lesson(label=label, features=[], steps=steps)
        steps[right] = round(UNIT * min(LARGEST_STEP, loss / (2 * len(features))))
        steps[rival] = -steps[right]
        return Lesson(label=label, features=features, steps=steps)

    def add(self, lesson: Lesson) -> None:
        self._move(lesson.features, lesson.steps)

    def remove(self, lesson: Lesson) -> None:
        self._move(lesson.features, [-step for step in lesson.steps])

    def _move(self, features: list[int], steps: list[int]) -> None:
        for feature in features:
            before = self._weights.pop(feature, [0] * len(steps))
            after = [weight + step for weight, step in zip(before, steps, strict=True)]
            if any(after):
                self._weights[feature] = after
