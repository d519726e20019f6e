"""Links an article to a story in other languages, and tells whether it is a translation.

As in Miranda et al. (2018), each language is clustered by its own words, and the clusters are linked by
vectors. Names and numbers that sound alike are further evidence. See training/cards/multilingual.md.
"""

from bisect import bisect_left
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from agents.core.documents import Document
from agents.core.stories import DocumentRow, Story
from agents.stories.matching import gap_days
from agents.stories.profile import Profile
from agents.stories.store import StoryStore
from agents.text.likeness import cosine
from agents.text.multilingual import opening_of, shrinkage
from agents.text.sounds import anchors_in

JOIN = 0.52  # the least score at which an article joins a story
MERGE = 0.58  # likewise for two stories, whose mean vectors are closer than single articles' are
OVERRULE = 0.72  # likewise, though the story's articles in the same language were found too unlike
ANCHORS, USUAL_SHARE = 0.6, 0.25  # the weight of shared names and numbers, and the share that counts as none
PRIOR_ANCHORS = 2  # so that a text with one or two says little
KEYS = 600  # two unrelated anchors are the same about once in this many
EACH_DAY = 0.02
OPENINGS = 3  # of a story's most central articles, in which names are looked for

ALIKE = 0.35  # below this score or likeness, an article is not worth checking for a translation
SEARCHED_STORIES, SEARCHED_ARTICLES = 3, 12
MIN_ANCHORS, MIN_IN_ORDER, MIN_COVERED, MIN_LENGTH_RATIO = 5, 0.75, 0.35, 0.7
MAX_SENTENCES = 60  # that are read for anchors


class Link(NamedTuple):
    score: float
    story: Story
    shares_language: bool

    @property
    def holds(self) -> bool:
        return self.score > (OVERRULE if self.shares_language else JOIN)


def links_of(store: StoryStore, document: Document, query: Profile) -> list[Link]:
    """The likeliest stories, judged by what they have in other languages, the best first."""
    names = store.clusters.in_other_languages(query) if document.kind == "article" else []
    ours, links = set(anchors_in(opening_of(document)) if names else ()), []
    for story in filter(None, map(store.catalog.get, names)):
        profiles = store.clusters.profiles(story)
        others = [each for each in profiles.values() if each.lang != query.lang and each.vector]
        cosines = [_likeness(query, each) for each in others]
        days = min(gap_days(query, each) for each in others)
        shared = _shared_anchors(store, story, document.lang, ours) - USUAL_SHARE
        score = (max(cosines) + fmean(cosines)) / 2 + ANCHORS * shared - EACH_DAY * days
        links.append(Link(round(score, 4), story, query.lang in profiles))
    return sorted(links, key=lambda link: (-link.score, link.story.id))


def _likeness(ours: Document | Profile, theirs: Document | Profile) -> float:
    return cosine(ours.vector, theirs.vector) / shrinkage(ours.lang, theirs.lang)


def _shared_anchors(store: StoryStore, story: Story, lang: str, ours: set[str]) -> float:
    shares = []
    for headline in islice((each for each in story.headlines if each.lang != lang), OPENINGS):
        key = headline.document.key
        text = opening_of(store.archive[key].document) if key in store.archive.entries else headline.text
        if fewer := min(len(ours), len(theirs := anchors_in(text))):
            shared = len(ours.intersection(theirs)) - len(ours) * len(theirs) / KEYS
            shares.append((shared + USUAL_SHARE * PRIOR_ANCHORS) / (fewer + PRIOR_ANCHORS))
    return (max(shares) + fmean(shares)) / 2 if shares else USUAL_SHARE


def translated_from(store: StoryStore, document: Document, stories: list[str]) -> DocumentRow | None:
    """An article of these stories, in another language, that is the same text as this one."""
    ours = None
    for story in stories[:SEARCHED_STORIES] if document.kind == "article" and document.vector else ():
        recent = islice(store.archive.originals(story, "article"), 10 * SEARCHED_ARTICLES)
        foreign = (key for key in recent if store.archive.language(key) != document.lang)
        for row in map(store.archive.__getitem__, islice(foreign, SEARCHED_ARTICLES)):
            other = row.document
            shorter, longer = sorted((len(document.sentences), len(other.sentences)))
            alike = _likeness(document, other) > ALIKE
            if alike and shorter >= MIN_LENGTH_RATIO * longer:
                ours = _anchors(document) if ours is None else ours
                if in_same_order(ours, _anchors(other)):
                    return row
    return None


def in_same_order(ours: list[str], theirs: list[str]) -> bool:
    """Reports of one event share names and numbers. Only a translation brings them in the same order."""
    places = {key: at for at, key in enumerate(theirs)}
    shared = [places[key] for key in ours if key in places]
    rising: list[int] = []  # its length is that of the longest increasing subsequence
    for place in shared:
        at = bisect_left(rising, place)
        rising[at : at + 1] = [place]
    fewer = min(len(ours), len(theirs))
    return len(rising) >= max(MIN_ANCHORS, MIN_IN_ORDER * len(shared), MIN_COVERED * fewer)


def _anchors(document: Document) -> list[str]:
    return anchors_in(" ".join(sentence.text for sentence in document.with_title[:MAX_SENTENCES]))
