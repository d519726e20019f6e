"""Asks the entailment model whether one text contradicts another, within a budget for each record."""

from pathlib import Path

from agents.text.entailment import entailment_model

CALLS_PER_RECORD = 4
CONTRADICTED = 0.9


class Judge:
    def __init__(self, cache_folder: Path) -> None:
        self._cache_folder, self._calls_left = cache_folder, CALLS_PER_RECORD

    def next_record(self) -> None:
        self._calls_left = CALLS_PER_RECORD

    def contradicts(self, text: str, claim: str) -> bool:
        """The caller must know that both speak of one thing. It is False once the budget is spent."""
        if not self._calls_left:
            return False
        self._calls_left -= 1
        return entailment_model(self._cache_folder).judge(text, claim).contradicted > CONTRADICTED
