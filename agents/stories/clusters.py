"""The stories that are open to new documents, each with its profile."""

import numpy as np

from agents.core.stories import Kind, Story
from agents.stories.corpus import Corpus
from agents.stories.index import StoryIndex
from agents.stories.matching import Model, scores
from agents.stories.profile import Profile
from agents.stories.retained import RetainedKeys
from agents.stories.tables import KINDS, PROFILES, StoredProfile
from stream.agent import Context

MAX_OPEN_STORIES = 10_000  # of each kind


class Clusters:
    """Stories of articles and stories of tweets alone are kept apart, so neither crowds out the other."""

    def __init__(self, context: Context, corpus: Corpus, model: Model) -> None:
        self._rows, self._corpus, self.model = context.table(PROFILES), corpus, model
        self._indexes = {kind: StoryIndex() for kind in KINDS}
        self._retained = RetainedKeys(MAX_OPEN_STORIES, MAX_OPEN_STORIES)
        self._closed: set[str] = set()
        for story, row in self._rows.scan():
            terms, weights = np.array(row.terms, np.int64), np.array(row.weights, np.float64)
            profile = Profile(row.lang, terms, weights, row.size, *row.times, row.dated, row.vector, row.keys)
            self._open(story, row, profile)

    def profile(self, story: Story) -> Profile | None:
        return self._indexes[story.kind].profiles.get(story.id)

    def index(self, kind: Kind) -> StoryIndex:
        return self._indexes[kind]

    def ranked(
        self, query: Profile, among: Kind, *, closed_too: bool = False, besides: str = ""
    ) -> list[tuple[float, str]]:
        """The likeliest stories with their log odds, the best first."""
        index, frequencies = self._indexes[among], self._corpus.frequencies[among]
        if not index.profiles:
            return []
        found = index.candidates(query, () if closed_too else self._closed)
        found = [story for story in found if story != besides]
        if not found:
            return []
        odds = scores(
            self.model, query, [index.profiles[story] for story in found], frequencies, merging=bool(besides)
        )
        return sorted(zip(odds, found, strict=True), reverse=True)

    def grow(self, story: Story, addition: Profile) -> None:
        """Add a profile to the story's own. One in another language than the story's first is ignored."""
        known = self.profile(story)
        if not len(addition.terms) or (known and known.lang != addition.lang):
            return
        frequencies = self._corpus.frequencies[story.kind]
        profile = known.plus(addition, frequencies) if known else addition
        if not known:
            self.remove(story.id)  # its first article replaces what its tweets made
        self._rows[story.id] = row = StoredProfile(
            kind=story.kind,
            lang=profile.lang,
            terms=profile.terms.tolist(),
            weights=profile.weights.astype(np.int64).tolist(),
            keys=profile.keys,
            size=profile.size,
            times=(profile.first, profile.last, profile.centre),
            dated=profile.dated,
            vector=profile.vector,
            closed=story.closed,
            backfill=story.backfill,
        )
        self._open(story.id, row, profile)
        for expired in self._retained.overflow():
            self.remove(expired)

    def remove(self, story: str) -> None:
        for index in self._indexes.values():
            if story in index.profiles:
                index.remove(story)
                self._retained.discard(story)
                self._closed.discard(story)
                del self._rows[story]

    def _open(self, story: str, row: StoredProfile, profile: Profile) -> None:
        self._indexes[row.kind].put(story, profile)
        self._retained.put(story, row.kind, row.backfill)
        if row.closed:
            self._closed.add(story)
