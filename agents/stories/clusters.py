"""The stories that are open to new documents, each with a profile for each of its languages."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from agents.core.identity import DAY
from agents.core.stories import Kind, Story
from agents.stories.corpus import Corpus
from agents.stories.index import StoryIndex
from agents.stories.matching import Model, scores
from agents.stories.profile import Profile
from agents.stories.retained import RetainedKeys
from agents.stories.tables import PROFILES, StoredProfile
from agents.text.encoder import SCALE, unpacked
from agents.text.nearest import VectorIndex
from stream.agent import Context

MAX_OPEN_STORIES = 10_000  # of each kind
MAX_LANGUAGES = 40  # of one story
LINKED_WITHIN = 10 * DAY  # of a story's latest article in some language
NEAREST = 4  # profiles in English, and as many in other languages


class Clusters:
    """Stories of articles and stories of tweets alone are kept apart, so neither crowds out the other."""

    def __init__(self, context: Context, corpus: Corpus, model: Model) -> None:
        self._rows, self._corpus, self.model = context.table(PROFILES), corpus, model
        self._indexes: defaultdict[tuple[Kind, str], StoryIndex] = defaultdict(StoryIndex)
        self._profiles: dict[str, tuple[Kind, dict[str, Profile]]] = {}
        self._vectors = VectorIndex()
        self._retained = RetainedKeys(MAX_OPEN_STORIES, MAX_OPEN_STORIES)
        self._closed: set[str] = set()
        for story, row in self._rows.scan():
            for each in (row, *row.others):
                self._open(story, row.kind, _profile(each))
            self._retain(story, row)

    def profiles(self, story: Story) -> Mapping[str, Profile]:
        """By language, in the order in which those came."""
        kind, profiles = self._profiles.get(story.id, (None, {}))
        return profiles if kind == story.kind else {}

    def index(self, kind: Kind, lang: str) -> StoryIndex:
        return self._indexes[kind, lang]

    def in_other_languages(self, query: Profile) -> list[str]:
        """The stories that have articles in another language whose vectors are nearest to the query's."""

        def allowed(key: str) -> bool:
            lang, _, story = key.partition(" ")
            return lang != query.lang and story not in self._closed

        spaces = {"other", "en"} - {query.lang} if query.vector else ()
        searches = (
            self._vectors.near(space, query.vector, query.last, LINKED_WITHIN)
            for space in spaces
            if self._vectors.has(space)
        )
        return sorted(
            {key.partition(" ")[2] for near in searches for key in near.best(NEAREST, allowed=allowed)}
        )

    def ranked(
        self, query: Profile, among: Kind, *, closed_too: bool = False, besides: str = ""
    ) -> list[tuple[float, str]]:
        """The likeliest stories in the query's language with their log odds, the best first."""
        index, frequencies = self._indexes[among, query.lang], self._corpus.frequencies[among]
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
        """Add a profile to the story's own in that language."""
        profiles = self.profiles(story)
        known = profiles.get(addition.lang)
        if not len(addition.terms) or (not known and len(profiles) >= MAX_LANGUAGES):
            return
        if not profiles:
            self.remove(story.id)  # its first article replaces what its tweets made
        self._save(story, known.plus(addition, self._corpus.frequencies[story.kind]) if known else addition)

    def set_vector(self, story: Story, lang: str, vector: bytes) -> None:
        self._save(story, replace(self.profiles(story)[lang], vector=vector))

    def remove(self, story: str) -> None:
        if story not in self._profiles:
            return
        kind, profiles = self._profiles.pop(story)
        for lang in profiles:
            self._indexes[kind, lang].remove(story)
            self._vectors.remove(f"{lang} {story}")
        self._retained.discard(story)
        self._closed.discard(story)
        del self._rows[story]

    def _save(self, story: Story, profile: Profile) -> None:
        self._open(story.id, story.kind, profile)
        row, *others = (_stored(each, story) for each in self.profiles(story).values())
        row.others = others
        self._rows[story.id] = row
        self._retain(story.id, row)
        for expired in self._retained.overflow():
            self.remove(expired)

    def _open(self, story: str, kind: Kind, profile: Profile) -> None:
        self._indexes[kind, profile.lang].put(story, profile)
        self._profiles.setdefault(story, (kind, {}))[1][profile.lang] = profile
        key = f"{profile.lang} {story}"
        if any(profile.vector):
            vector = unpacked(profile.vector)
            space = "en" if profile.lang == "en" else "other"  # so that English need not search among English
            self._vectors.put(key, space, vector * (SCALE / np.sqrt(vector @ vector)), profile.last)
        else:
            self._vectors.remove(key)

    def _retain(self, story: str, row: StoredProfile) -> None:
        self._retained.put(story, row.kind, row.backfill)
        if row.closed:
            self._closed.add(story)


def _profile(row: StoredProfile) -> Profile:
    terms, weights = np.array(row.terms, np.int64), np.array(row.weights, np.float64)
    return Profile(row.lang, terms, weights, row.size, *row.times, row.dated, row.vector, row.keys)


def _stored(profile: Profile, story: Story) -> StoredProfile:
    return StoredProfile(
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
