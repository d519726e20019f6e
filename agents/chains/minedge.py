"""Minedge: Shahaf and Guestrin, "Connecting the Dots Between News Articles" (KDD 2010).

Their linear program switches each word on at most once. Any such activation is a weighted sum of
*runs*, a run being one word kept active over consecutive links. So this solves for the runs' weights,
starting with a few runs and adding those that the dual prices show to be worth having. The optimum
is that of the whole program, though the solver only ever sees a few dozen columns.
"""

import math
import threading
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Run = tuple[int, int, int]  # a word, and its first and last link

TOLERANCE = 1e-9
RUNS_PER_ROUND = 24


@dataclass(frozen=True)
class Solution:
    minedge: float
    activation: Matrix  # links × words


def budgets(articles: int) -> tuple[float, float]:
    """kTotal and kTrans for a chain of this length: a few words at a time, and one new word a link."""
    links = max(articles - 1, 1)
    k_trans = 2 + math.ceil(math.log2(links + 1))
    return k_trans + links - 1, k_trans


def influences(counts: Matrix) -> Matrix:
    """For each link and word, p(word | article) · p(next article | word), from articles × words counts."""
    in_article = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    of_word = counts / np.maximum(counts.sum(axis=0), 1)
    return np.asarray(in_article[:-1] * of_word[1:])


def solve(influence: Matrix, k_total: float, k_trans: float) -> Solution:
    """Maximise the weakest link. The result is 0 if there is no link, or if a link has no shared word."""
    activation = np.zeros_like(influence)
    if not influence.size or not influence.any(axis=1).all():
        return Solution(0.0, activation)
    words = np.flatnonzero(influence.any(axis=0))
    scale = influence.max(axis=1).min()  # brings the optimum near 1, which suits the solver's tolerances
    program = _Program(influence[:, words] / scale, k_total, k_trans)
    runs = program.first_runs()
    while runs:
        runs = program.solve_with(runs)
    value, *weights = program.solver.getSolution().col_value
    for (word, first, last), weight in zip(program.runs, weights, strict=True):
        activation[first : last + 1, words[word]] += weight
    return Solution(max(0.0, float(value * scale)), activation)


class _Thread(threading.local):
    """Making a solver takes longer than most solutions do, so each thread keeps one."""

    def __init__(self) -> None:
        self.solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self.solver.setOptionValue("output_flag", False)
        self.solver.setOptionValue("presolve", "off")
        self.solver.setOptionValue("simplex_strategy", 4)  # primal, as new columns leave the basis feasible


_thread = _Thread()


class _Program:
    """Rows: each link's strength, each link's kTrans, kTotal, then one for each word in use.

    Columns: minedge, then the runs.
    """

    def __init__(self, influence: Matrix, k_total: float, k_trans: float) -> None:
        self.runs: dict[Run, None] = {}
        self._influence, self._links = influence, len(influence)
        self._word_rows: dict[int, int] = {}
        self.solver = _thread.solver
        self.solver.clearModel()
        self._add_rows([0.0] * self._links + [k_trans] * self._links + [k_total])
        self.solver.addCol(
            -1.0, 0.0, highspy.kHighsInf, self._links, np.arange(self._links), np.ones(self._links)
        )

    def first_runs(self) -> list[Run]:
        """The best runs if every link mattered in proportion to its weakness, and each link's best word."""
        need = 1 / self._influence.max(axis=1)
        gains = self._influence * need[:, None] - 0.15
        alone = [(int(word), link, link) for link, word in enumerate(self._influence.argmax(axis=1))]
        return list(dict.fromkeys(alone + _best_runs(gains, np.zeros(gains.shape[1]))))

    def solve_with(self, runs: list[Run]) -> list[Run]:
        """Add these runs and solve. Returns the runs that would improve the solution further."""
        self._add_runs(runs)
        self.solver.run()
        prices, links = -np.array(self.solver.getSolution().row_dual), self._links
        gains = self._influence * prices[:links, None] - prices[links : 2 * links, None]
        costs = np.full(gains.shape[1], prices[2 * links])
        costs[list(self._word_rows)] += prices[2 * links + 1 :]
        return [run for run in _best_runs(gains, costs) if run not in self.runs]

    def _add_rows(self, limits: list[float]) -> None:
        count = len(limits)
        self.solver.addRows(count, np.full(count, -highspy.kHighsInf), limits, 0, [0] * count, [], [])

    def _add_runs(self, runs: list[Run]) -> None:
        links, known = self._links, len(self._word_rows)
        starts: list[int] = []
        rows: list[int] = []
        values: list[float] = []
        for word, first, last in runs:
            word_row = self._word_rows.setdefault(word, 2 * links + 1 + len(self._word_rows))
            starts.append(len(rows))
            rows += [*range(first, last + 1), *range(links + first, links + last + 1), 2 * links, word_row]
            values += (-self._influence[first : last + 1, word]).tolist() + [1.0] * (last - first + 3)
        self._add_rows([1.0] * (len(self._word_rows) - known))
        zeros, unbounded = np.zeros(len(runs)), np.full(len(runs), highspy.kHighsInf)
        self.solver.addCols(len(runs), zeros, zeros, unbounded, len(rows), starts, rows, values)
        self.runs.update(dict.fromkeys(runs))


def _best_runs(gains: Matrix, costs: Matrix) -> list[Run]:
    """Each word's run of greatest total gain, for the words where that most exceeds the word's cost."""
    before = np.vstack([np.zeros(gains.shape[1]), gains.cumsum(axis=0)])
    ending_at = before[1:] - np.minimum.accumulate(before[:-1])
    profits = ending_at.max(axis=0) - costs
    limit = max(RUNS_PER_ROUND, len(gains))
    words = np.argsort(-profits, kind="stable")[:limit]
    words = words[profits[words] > TOLERANCE]
    lasts = ending_at[:, words].argmax(axis=0)
    may_start = np.arange(len(gains))[:, None] <= lasts
    firsts = np.where(may_start, before[:-1, words], np.inf).argmin(axis=0)
    return list(zip(words.tolist(), firsts.tolist(), lasts.tolist(), strict=True))
