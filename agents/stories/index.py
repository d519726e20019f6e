"""Finds the few stories worth comparing with a document."""

import math
from array import array
from bisect import insort
from collections.abc import Collection, Iterable

import numpy as np

from agents.stories.matching import gap_days
from agents.stories.profile import Profile

STORY_KEYS = 32
CANDIDATES = 6
SHORTLIST = 24
MAX_VISITS = 700  # entries of the index read for one query, however many stories there are
GAP_OFFSET = 5  # votes are divided by the log of this plus the days between the query and the story
_NO_GAP = math.log(GAP_OFFSET)


class StoryIndex:
    """An inverted index from each story's key terms to the story."""

    def __init__(self) -> None:
        self.profiles: dict[str, Profile] = {}
        # Stories are listed by number, so that NumPy can add up their votes. A number decides no result.
        self._postings: dict[int, array[int]] = {}
        self._numbers: dict[str, int] = {}
        self._stories: list[str] = []  # by number
        self._unused: list[int] = []

    def put(self, story: str, profile: Profile) -> None:
        before = set(self.profiles[story].keys[:STORY_KEYS] if story in self.profiles else ())
        after = set(profile.keys[:STORY_KEYS])
        if story not in self._numbers:
            self._numbers[story] = self._unused.pop() if self._unused else len(self._stories)
        number = self._numbers[story]
        self._stories[number : number + 1] = [story]
        self._unlist(number, before - after)
        for key in after - before:
            if key in self._postings:
                self._postings[key].append(number)
            else:
                self._postings[key] = array("i", (number,))
        self.profiles[story] = profile

    def remove(self, story: str) -> None:
        self._unused.append(number := self._numbers.pop(story))
        self._unlist(number, self.profiles.pop(story).keys[:STORY_KEYS])

    def candidates(self, query: Profile, excluded: Collection[str] = ()) -> list[str]:
        """The stories that share most key terms with the query. Rare terms and close times count for more."""
        leading = sorted(self._most_voted(query, 2 * SHORTLIST if excluded else SHORTLIST), reverse=True)
        if excluded:
            leading = [entry for entry in leading if entry[1] not in excluded]
        best: list[tuple[float, str]] = []  # ascending
        for votes, story in leading[:SHORTLIST]:
            if len(best) >= CANDIDATES and votes / _NO_GAP < best[-CANDIDATES][0]:
                break  # it would lose even with no time between them, and so would the rest
            insort(best, (votes / math.log(GAP_OFFSET + gap_days(query, self.profiles[story])), story))
        return [story for _, story in reversed(best[-CANDIDATES:])]

    def _most_voted(self, query: Profile, wanted: int) -> Iterable[tuple[float, str]]:
        """That many stories and any that tie with them, each after its votes. Rare terms vote first."""
        found = enumerate(map(self._postings.get, query.keys))
        postings, counts, weights, visits = [], [], [], 0
        for count, rank, numbers in sorted([(len(each), rank, each) for rank, each in found if each]):
            if (visits := visits + count) > MAX_VISITS:
                break
            postings.append(numbers)
            counts.append(count)
            weights.append(1 / ((10 + rank) * math.log(2 + count)))
        if not postings:
            return ()
        listed = np.frombuffer(b"".join(postings), np.intc)
        totals = np.bincount(listed, np.array(weights).repeat(counts))
        voted = (totals > 0).nonzero()[0]
        if len(voted) > wanted:
            votes = totals[voted]
            voted = voted[votes >= np.sort(votes)[-wanted]]
        return zip(totals[voted].tolist(), map(self._stories.__getitem__, voted.tolist()), strict=True)

    def _unlist(self, number: int, keys: Iterable[int]) -> None:
        for key in keys:
            if len(numbers := self._postings[key]) > 1:
                numbers.remove(number)
            else:
                del self._postings[key]
