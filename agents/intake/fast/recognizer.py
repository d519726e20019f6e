"""spaCy's greedy entity recognizer, run at every token at once.

Outside an entity, a move depends on the token alone. So all those moves are chosen together, every
entity that might begin is followed to its end, and those that begin inside another are dropped.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.intake.fast.graph import Bytes, Floats, Ints
from agents.intake.fast.moves import Chooser, moves_of


class Recognizer:
    def __init__(self, component: Any, ranges: Floats) -> None:
        moves = moves_of(component)
        self._labels = sorted({label for _, label in moves if label})
        # Two situations for each open label, after two for none. The odd one ends a sentence.
        allowed = [
            [kind == "O" or (kind in kinds and label != "") for kind, label in moves] for kinds in ("BU", "U")
        ]
        for name in self._labels:
            allowed += [[kind in kinds and label == name for kind, label in moves] for kinds in ("IL", "L")]
        self.chooser = Chooser(component, allowed, ranges)
        self._goes_on = np.array([kind in "BI" for kind, _ in moves])
        self._label_of = np.array([self._labels.index(label) if label else -1 for _, label in moves])

    def recognize(
        self, vectors: Bytes, words: Ints, tokens: Ints, is_last: NDArray[np.bool_]
    ) -> list[tuple[int, int, str]]:
        """The first row, last row and label of each entity that begins at one of `tokens`."""
        vectors = self.chooser.with_padding(vectors, words)
        nothing = np.zeros_like(tokens)
        moves = self.chooser.choose(vectors, np.array([tokens, nothing, nothing]), nothing + is_last[tokens])
        begun = self._label_of[moves] >= 0
        firsts, labels = tokens[begun], self._label_of[moves[begun]]
        lasts = firsts.copy()
        going = np.flatnonzero(self._goes_on[moves[begun]])
        while len(going):
            lasts[going] += 1
            at = lasts[going]
            situations = 2 + 2 * labels[going] + is_last[at]
            moves = self.chooser.choose(vectors, np.array([at, firsts[going], at - 1]), situations)
            going = going[self._goes_on[moves]]
        found: list[tuple[int, int, str]] = []
        for first, last, label in zip(firsts.tolist(), lasts.tolist(), labels.tolist(), strict=True):
            if not found or first > found[-1][1]:
                found.append((first, last, self._labels[label]))
        return found
