"""Remembers who has been told of each development, so that every subscriber gets it once."""

from msgspec.structs import replace

from agents.alerts.tables import TOLD, StoredAlert
from agents.core import labels
from agents.core.alerts import Audience
from agents.core.storage import Storage


class Audiences:
    def __init__(self, storage: Storage) -> None:
        self._told = storage.table(TOLD)

    def tell(self, stored: StoredAlert, once_besides: Audience | None) -> StoredAlert | None:
        """Address a development's alert to those who have yet to hear it, or give None if there is nobody.

        Without `once_besides` the alert has a new fact, which is for all.
        """
        alert = stored.alert
        assert alert.development and alert.story
        told = self._told.get(alert.development) or Audience()
        heard = _union(told, once_besides) if once_besides else Audience()
        watches = [watch for watch in alert.watches if watch not in heard.watches]
        feed, for_story = not heard.feed, alert.story not in heard.stories
        if not (feed or for_story or watches):
            return None
        in_story = self._told.group(labels.story(alert.story))
        opens_story = not in_story or (in_story == [alert.development] and once_besides is not None)
        self._told[alert.development] = _union(told, Audience(feed, [alert.story], watches))
        kind = "story" if opens_story else "novelty"
        alert = replace(alert, kind=kind, watch=next(iter(watches), None), watches=watches)
        return replace(stored, alert=alert, feed=feed, for_story=for_story, told_in=heard.stories * for_story)

    def merge_stories(self, story: str, into: str) -> None:
        for id in self._told.group(labels.story(story)):
            told = self._told[id]
            self._told[id] = replace(told, stories=sorted({*told.stories, into} - {story}))


def _union(a: Audience, b: Audience) -> Audience:
    return Audience(a.feed or b.feed, sorted({*a.stories, *b.stories}), sorted({*a.watches, *b.watches}))
