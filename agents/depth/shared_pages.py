"""Every partition's copy of the latest references, for the subjects that name them in other words."""

from collections.abc import Callable

from agents.core.storage import Storage
from agents.depth.names import Name, likeness, name_of
from agents.depth.tables import SHARED, Page, SharedPage, topic_of

LEAD_SENTENCES = 3
CACHED_SUBJECTS = 4_096


class SharedPages:
    def __init__(self, storage: Storage, on_removal: Callable[[str], None]) -> None:
        """`on_removal` is called with the topic of a page that has gone, while `find` still gives it."""
        self._on_removal = on_removal
        self.rows = storage.table(SHARED, lambda topic, *_: self._removed(topic))
        self._names: dict[str, tuple[str, Name, frozenset[str]]] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        for topic, shared in self.rows.scan():
            self._index(topic, shared.page)

    def find(self, subject: str, lang: str) -> str | None:
        """The topic of the one page that fits best. None if two fit alike."""
        if not self._names:
            return None
        if (subject, lang) not in self._found:
            if len(self._found) >= CACHED_SUBJECTS:
                self._found.clear()
            fits = {topic: self.fit(topic, subject, lang) for topic in self._names}
            best = [topic for topic, fit in fits.items() if fit and fit == max(fits.values())]
            self._found[subject, lang] = best[0] if len(best) == 1 else None
        return self._found[subject, lang]

    def fit(self, topic: str, subject: str, lang: str) -> float:
        """How well a subject names one page, from 0 to 1."""
        its_lang, its_name, lead = self._names[topic]
        return likeness(name_of(subject, lang), its_name, lead) if its_lang == lang else 0.0

    def put(self, topic: str, page: Page, arrived: float) -> bool:
        """Say whether the page has changed."""
        before = self.rows.get(topic)
        if before and arrived < before.arrived:
            return False
        self._index(topic, page)
        self.rows[topic] = SharedPage(page, arrived)
        return not before or before.page != page

    def forget(self, subject: str | None) -> None:
        for topic, (lang, *_) in list(self._names.items()):
            if subject is None or topic == topic_of(subject, lang):
                self.rows.discard(topic)
                self._removed(topic)

    def _index(self, topic: str, page: Page) -> None:
        lead = frozenset(" ".join(page.sentences[:LEAD_SENTENCES]).split())
        self._names[topic] = page.lang, name_of(page.subject, page.lang), lead
        self._found.clear()

    def _removed(self, topic: str) -> None:
        self._on_removal(topic)
        self._names.pop(topic, None)
        self._found.clear()
