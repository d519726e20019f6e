"""Finds the few stories worth comparing with a document."""

import math
from collections.abc import Container, Iterable

from agents.stories.matching import days_apart
from agents.stories.profile import Profile

STORY_KEYS = 32
CANDIDATES = 6
SHORTLIST = 24
MAX_VISITS = 700  # entries of the index read for one query, however many stories there are


class StoryIndex:
    """An inverted index from each story's key terms to the story."""

    def __init__(self) -> None:
        self.profiles: dict[str, Profile] = {}
        self._postings: dict[int, tuple[str, ...]] = {}  # the garbage collector need not walk tuples

    def put(self, story: str, profile: Profile) -> None:
        before = set(self.profiles[story].keys[:STORY_KEYS] if story in self.profiles else ())
        after = set(profile.keys[:STORY_KEYS])
        self._unlist(story, before - after)
        for key in after - before:
            self._postings[key] = (*self._postings.get(key, ()), story)
        self.profiles[story] = profile

    def remove(self, story: str) -> None:
        self._unlist(story, self.profiles.pop(story).keys[:STORY_KEYS])

    def candidates(self, query: Profile, excluded: Container[str] = ()) -> list[str]:
        """The stories that share most key terms with the query. Rare terms and close times count for more."""
        found = enumerate(map(self._postings.get, query.keys))
        votes: dict[str, float] = {}
        visits, votes_of = 0, votes.get
        for count, rank, stories in sorted([(len(each), rank, each) for rank, each in found if each]):
            if (visits := visits + count) > MAX_VISITS:
                break
            vote = 1 / ((10 + rank) * math.log(2 + count))
            for story in stories:
                votes[story] = votes_of(story, 0.0) + vote
        least = sorted(votes.values())[-2 * SHORTLIST] if len(votes) > 2 * SHORTLIST else 0.0
        leading = [(vote, story) for story, vote in votes.items() if vote >= least and story not in excluded]
        shortlist = sorted(leading)[-SHORTLIST:]
        timed = [
            (v / math.log(5 + days_apart(query, self.profiles[story])[0]), story) for v, story in shortlist
        ]
        return [story for _, story in sorted(timed, reverse=True)[:CANDIDATES]]

    def _unlist(self, story: str, keys: Iterable[int]) -> None:
        for key in keys:
            stories = self._postings.pop(key)
            if len(stories) > 1:
                at = stories.index(story)
                self._postings[key] = stories[:at] + stories[at + 1 :]
