"""Asks the entailment model whether one text contradicts another, within a budget for each record."""

from pathlib import Path

from agents.text.cascade import Cascade

CALLS_PER_RECORD = 4
CONTRADICTED = 0.9


class Judge:
    def __init__(self, cache_folder: Path) -> None:
        self._cache_folder = cache_folder
        self.next_record()

    def next_record(self) -> None:
        self._cascade = Cascade(self._cache_folder, vectors=0, verdicts=CALLS_PER_RECORD)

    def contradicts(self, text: str, claim: str) -> bool:
        """The caller must know that both speak of one thing. It is False once the budget is spent."""
        verdict = self._cascade.judge([text], claim)
        return verdict is not None and verdict.contradicted > CONTRADICTED
