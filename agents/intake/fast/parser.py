"""spaCy's greedy arc-eager parser, stepping through all the stretches of a batch together."""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from agents.intake.fast.batch import Batch
from agents.intake.fast.graph import Bytes, Floats, Ints, OtherArchitecture
from agents.intake.fast.moves import Chooser, moves_of

_KINDS = "SDLRB"
SHIFT, REDUCE, LEFT, RIGHT, BREAK = range(5)
# A state's situation is a sum of these.
STACKED, AT_START, NO_SHIFT, MAY_BREAK, KEEP_ROOT = 1, 2, 4, 8, 16


def _is_valid(kind: str, situation: int) -> bool:
    if kind == "B":
        return bool(situation & MAY_BREAK)
    if not situation & STACKED:
        return kind == "S"
    if kind == "D":
        return not situation & KEEP_ROOT
    return not situation & (AT_START | NO_SHIFT if kind == "S" else AT_START)


class Parser:
    def __init__(self, component: Any, ranges: Floats) -> None:
        moves = moves_of(component)
        if any(label == "subtok" for _, label in moves):
            raise OtherArchitecture
        allowed = [[_is_valid(kind, situation) for kind, _ in moves] for situation in range(32)]
        self.chooser = Chooser(component, allowed, ranges)
        self._kinds = np.array([_KINDS.index(kind) for kind, _ in moves])
        # "prep||dobj" marks an arc that was lifted from a `dobj` to make the tree projective.
        parts = [label.partition("||") for _, label in moves]
        self.labels = sorted({"ROOT", *(label for label, _, _ in parts), *(label for _, _, label in parts)})
        self._label_of = np.array([self.labels.index(label) for label, _, _ in parts])
        self._lifted_from = np.array([self.labels.index(label) if label else -1 for _, _, label in parts])

    def parse(self, vectors: Bytes, batch: Batch) -> tuple[Ints, Ints]:
        """Each row's head, and its index in `labels`."""
        firsts, ends = batch.firsts, batch.ends
        heads, arcs = self._transitions(self.chooser.with_padding(vectors, batch.words), batch)
        roots = heads == 0
        heads[roots] = np.flatnonzero(roots)
        labels = np.where(roots, self.labels.index("ROOT"), self._label_of[arcs])
        lifted = np.flatnonzero(~roots & (self._lifted_from[arcs] >= 0))
        for token, stretch in zip(lifted.tolist(), firsts.searchsorted(lifted, "right") - 1, strict=True):
            rows = range(firsts[stretch], ends[stretch])
            heads[token] = _true_head(token, self._lifted_from[arcs[token]], rows, heads, labels)
        return heads, labels

    def _transitions(self, vectors: Bytes, batch: Batch) -> tuple[Ints, Ints]:
        """Each row's head, and the move that attached it. Row 0 is padding, and stands for no token.

        Stacks and buffers are lists linked through the tokens, so a state is just the top of
        its stack, `s0`, and the front of its buffer, `b0`.
        """
        words, firsts, ends = batch.words, batch.firsts, batch.ends
        padding = words == 0
        below, left, right, earlier_right, heads, arcs, returned = np.zeros((7, len(words)), np.int64)
        after = np.where(padding, 0, np.arange(1, len(words) + 1))
        starts = padding * AT_START
        starts[firsts] = AT_START
        no_shift = padding * NO_SHIFT
        keep_root = batch.joined * KEEP_ROOT
        s0, b0 = np.zeros_like(firsts), firsts.copy()
        while len(b0):
            b1, s1 = after[b0], below[s0]
            may_break = (b1 == b0 + 1) & (starts[b1] | keep_root[b1] == 0) & (b0 != ends)
            situations = (s0 != 0) | starts[b0] | no_shift[b1] | returned[b0] | may_break * MAY_BREAK
            situations |= keep_root[b0] * (s1 == 0)
            tokens = np.array([b0, b1, s0, s1, below[s1], left[b0], left[s0], right[s0]])
            moves = self.chooser.choose(vectors, tokens, situations)
            kinds = self._kinds[moves]

            if len(i := (kinds == LEFT).nonzero()[0]):
                child, head = s0[i], b0[i]
                right[heads[child]] = earlier_right[child]  # a child leaves the head that it had
                heads[child], arcs[child], left[head], returned[head] = head, moves[i], child, 0
                s0[i] = s1[i]
            if len(i := (kinds == RIGHT).nonzero()[0]):
                child, head = b0[i], s0[i]
                earlier_right[child] = right[head]
                heads[child], arcs[child], right[head], below[child] = head, moves[i], child, head
                s0[i], b0[i] = child, b1[i]
            if len(i := (kinds == SHIFT).nonzero()[0]):
                pushed = b0[i]
                below[pushed] = s0[i]
                s0[i], b0[i] = pushed, b1[i]
            if len(i := (kinds == BREAK).nonzero()[0]):
                starts[b1[i]] = AT_START
            if len(i := (kinds == REDUCE).nonzero()[0]):
                popped, under = s0[i], s1[i]
                s0[i] = under
                if len(headless := ((heads[popped] == 0) & (under != 0)).nonzero()[0]):
                    i, popped = i[headless], popped[headless]
                    after[popped], returned[popped] = b0[i], NO_SHIFT
                    b0[i] = popped
                going = ((s0 != 0) | (b0 != ends)).nonzero()[0]
                s0, b0, ends = s0[going], b0[going], ends[going]
        return heads, arcs


def _true_head(token: int, label: int, rows: range, heads: Ints, labels: Ints) -> int:
    """The nearest descendant of the token's head that has `label`, or else that head."""
    children = defaultdict(list)
    for child, head in zip(rows, heads[rows.start : rows.stop].tolist(), strict=True):
        if child not in (head, token):
            children[head].append(child)
    queue = deque(children[heads[token]])
    while queue:
        if labels[candidate := queue.popleft()] == label:
            return candidate
        queue.extend(children[candidate])
    return int(heads[token])


def tree_starts(heads: Ints) -> Ints:
    """The rows at which one tree gives way to the next."""
    roots = heads
    while not np.array_equal(higher := roots[roots], roots):
        roots = higher
    return np.flatnonzero(np.diff(roots, prepend=-1))
