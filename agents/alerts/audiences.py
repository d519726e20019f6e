"""Remembers who has been told of each development or dispute, so that every subscriber gets it once."""

from functools import reduce

from msgspec.structs import replace

from agents.alerts.tables import GISTS, TOLD, StoredAlert, ToldGist, quoted_in
from agents.core import labels
from agents.core.alerts import Audience, Gist
from agents.core.identity import DAY
from agents.core.storage import Storage
from agents.text.likeness import overlap

SAME_GIST = 0.25  # the share of the shorter gist's words
GIST_WINDOW = 30 * DAY


class Audiences:
    def __init__(self, storage: Storage) -> None:
        self._told, self._gists = storage.table(TOLD), storage.table(GISTS)

    def tell(self, stored: StoredAlert, once_besides: Audience | None) -> StoredAlert | None:
        """Address a development's alert to those who have yet to hear it, or give None if there is nobody.

        Without `once_besides` the alert has a new fact, which is for all.
        """
        alert = stored.alert
        assert alert.development and alert.story
        told = self._told.get(alert.development) or Audience()
        heard = _union(told, once_besides) if once_besides else Audience()
        if not (new := _addressed(stored, heard)):
            return None
        in_story = self._told.group(labels.story(alert.story))
        opens_story = not in_story or (in_story == [alert.development] and once_besides is not None)
        self._told[alert.development] = _union(told, _audience(new))
        alert = replace(new.alert, kind="story" if opens_story else "novelty")
        return replace(new, alert=alert, told_in=heard.stories * new.for_story)

    def tell_once(self, stored: StoredAlert, gist: Gist) -> StoredAlert | None:
        """Address an alert to those who have not lately had one with much the same gist, if there are any."""
        earlier = map(self._gists.__getitem__, self._gists.group(str(gist.subject)))
        heard = reduce(_union, (row.told for row in earlier if _is_same(gist, row.gist)), Audience())
        self._gists[stored.alert.id] = ToldGist(gist, _union(heard, _audience(stored)), [*quoted_in(stored)])
        return _addressed(stored, heard)

    def merge_stories(self, story: str, into: str) -> None:
        for id in self._told.group(labels.story(story)):
            told = self._told[id]
            self._told[id] = replace(told, stories=sorted({*told.stories, into} - {story}))


def _addressed(stored: StoredAlert, heard: Audience) -> StoredAlert | None:
    """The alert without the subscribers who have `heard` it, or None if none is left."""
    watches = [watch for watch in stored.alert.watches if watch not in heard.watches]
    feed, for_story = not heard.feed, stored.alert.story not in heard.stories
    if not (feed or for_story or watches):
        return None
    alert = replace(stored.alert, watch=next(iter(watches), None), watches=watches)
    return replace(stored, alert=alert, feed=feed, for_story=for_story)


def _audience(stored: StoredAlert) -> Audience:
    return Audience(stored.feed, list(filter(None, [stored.alert.story])), stored.alert.watches)


def _is_same(a: Gist, b: Gist) -> bool:
    return abs(a.time - b.time) <= GIST_WINDOW and overlap(set(a.words), b.words) >= SAME_GIST


def _union(a: Audience, b: Audience) -> Audience:
    return Audience(a.feed or b.feed, sorted({*a.stories, *b.stories}), sorted({*a.watches, *b.watches}))
