"""spaCy's attribute ruler as a look-up.

Each token of each pattern is a condition, and has a bit. Each of a token's attributes maps to the
conditions that it does not break, and the token meets those in the intersection.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agents.intake.fast.graph import OtherArchitecture


class Rule(NamedTuple):
    first: int  # the bit of its first condition; the others follow
    length: int
    target: int  # which of its tokens it changes
    changes: dict[str, str]


class _Attribute:
    """For each value of one attribute, the conditions that a token with that value may still meet."""

    def __init__(self, tests: Sequence[Any]) -> None:
        self._otherwise = 0
        self._flipped: defaultdict[object, int] = defaultdict(int)
        self._patterns: list[tuple[re.Pattern[str], int]] = []
        for position, test in enumerate(tests):
            bit = 1 << position
            values: Sequence[object] = ()
            match test:
                case None:
                    self._otherwise |= bit
                case str() | bool():
                    values = [test]
                case {"IN": values, **more} if not more:
                    pass
                case {"NOT_IN": values, **more} if not more:
                    self._otherwise |= bit
                case {"REGEX": str(pattern), **more} if not more:
                    self._patterns.append((re.compile(pattern), bit))
                case _:
                    raise OtherArchitecture
            for value in values:
                self._flipped[value] |= bit

    def standing(self, value: str | bool) -> int:
        bits = self._otherwise ^ self._flipped.get(value, 0)
        for pattern, bit in self._patterns:
            if pattern.search(str(value)):
                bits |= bit
        return bits


class Ruler:
    def __init__(self, patterns: Sequence[dict[str, Any]]) -> None:
        conditions: list[dict[str, Any]] = []
        self._rules: dict[int, Rule] = {}
        for entry in patterns:
            for tokens in entry["patterns"]:
                rule = Rule(len(conditions), len(tokens), entry["index"] % len(tokens), entry["attrs"])
                self._rules[rule.first] = rule
                conditions += tokens
                on_space = tokens[rule.target].get("IS_SPACE")
                if not on_space and not rule.changes.keys() <= {"TAG", "POS", "MORPH", "LEMMA"}:
                    raise OtherArchitecture
        names = ("ORTH", "LOWER", "IS_SPACE", "TAG", "POS", "DEP")
        if any(name not in names for condition in conditions for name in condition):
            raise OtherArchitecture
        self._orth, self._lower, space, self._tag, self._pos, self._dep = (
            _Attribute([condition.get(name) for condition in conditions]) for name in names
        )
        self._not_space = space.standing(False)
        self.of_one_token = sum(1 << rule.first for rule in self._rules.values() if rule.length == 1)
        self.of_phrases = sum(1 << rule.first for rule in self._rules.values() if rule.length > 1)

    def conditions(self, word: str, tag: str, pos: str, dep: str) -> int:
        """The conditions that a token meets."""
        syntax = self._tag.standing(tag) & self._pos.standing(pos) & self._dep.standing(dep)
        return syntax & self._orth.standing(word) & self._lower.standing(word.lower()) & self._not_space

    def alike(self, deps: Sequence[str]) -> list[int]:
        """For each dependency label, the index of the first one that no rule tells from it."""
        standings = [self._dep.standing(dep) for dep in deps]
        return [standings.index(standing) for standing in standings]

    def rules(self, bits: int) -> Iterator[Rule]:
        """The rules whose first bits these are, in the order in which they apply."""
        while bits:
            lowest = bits & -bits
            yield self._rules[lowest.bit_length() - 1]
            bits ^= lowest
