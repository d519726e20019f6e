"""Stores developments, and keeps their lists and the indexes of their vectors in step with them."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from agents.core import labels
from agents.core.storage import Cause, Storage, TableRows
from agents.developments import tables
from agents.developments.importance import importance
from agents.developments.index import MAX_PROFILES, Index
from agents.developments.model import Model
from agents.developments.past_days import PastDays
from agents.developments.records import Profile
from agents.developments.tables import Article, ComparedArticle, DevelopmentRow, Listed, Placement

MAX_ARTICLES = 500  # listed in one development, whose row is rewritten for each


class DevelopmentStore:
    """Rows are never changed in place, so the stored row always says what the lists hold."""

    def __init__(self, storage: Storage, model: Model) -> None:
        self._model = model
        self.index, self.comments = Index(), Index()  # of developments; of the articles that joined none
        # These are opened first, so that a removal has reached them before it changes a development.
        self.placements = storage.table(tables.ARTICLES)
        self._profiles = storage.table(tables.PROFILES, self._profile_deleted)
        self.rows = storage.table(tables.DEVELOPMENTS, self._evicted, self._redact)
        self._by_day, self._by_story = storage.table(tables.BY_DAY), storage.table(tables.BY_STORY)
        self.past_days = PastDays(storage)
        self._compared: dict[str, dict[str, Profile]] = {}  # by development, and then by article
        for key, row in self._profiles.scan():
            self._remember(key, row)
        for id in self._compared:
            self._reindex(id)

    def of_story(self, story: str) -> dict[str, Listed]:
        return self._by_story.get(story) or {}

    def profile(self, key: str) -> Profile | None:
        row = self._profiles.get(key)
        return row.profile if row else None

    def compared(self, id: str) -> dict[str, Profile]:
        """The profiles by which a development is matched, by article. The first report's comes first."""
        compared, first = self._compared.get(id, {}), self.rows[id].first.document.key
        keys = sorted(compared, key=lambda key: (key != first, key))
        return {key: compared[key] for key in keys if compared[key].space == compared[keys[0]].space}

    def put(self, article: Article, development: DevelopmentRow | None, profile: Profile | None) -> None:
        """Put an article in a development or in none, in place of its earlier version."""
        key, id = article.document.key, development.id if development else None
        before = self.placements.get(key)
        self._profiles.drop(key, "moved")
        if before and before.development != id and (left := self.rows.get(before.development or "")):
            self.save(replace(left, articles=[a for a in left.articles if a.document != article.document]))
        self.placements[key] = Placement(article, id)
        if profile and not article.duplicate and len(self._compared.get(id or "", ())) < MAX_PROFILES:
            compared = ComparedArticle(id, profile)
            self._remember(key, compared)
            self._profiles[key] = compared
        if development:
            articles = {each.document: each for each in development.articles} | {article.document: article}
            self.save(replace(development, articles=_trimmed(list(articles.values()))))

    def change(self, ids: Iterable[str], changed: Callable[[Article], Article | None]) -> None:
        """Replace each article of these developments, or take it out if `changed` gives None."""
        for id in ids:
            row = self.rows[id]
            articles = [new for article in row.articles if (new := changed(article))]
            for article in articles:
                placed = self.placements.get(article.document.key)
                if placed and placed.article != article:
                    self.placements[article.document.key] = Placement(article, id)
            self.save(replace(row, articles=articles))

    def save(self, row: DevelopmentRow) -> None:
        """Choose a development's first report, rate it and store it. With no report left, withdraw it."""
        before, reports = self.rows.get(row.id), [report for report in row.reports if not report.duplicate]
        if not reports:
            if before:
                del self.rows[row.id]
                self._changed(before, None)
            return
        first = min(reports, key=lambda report: (not report.can_found, report.time))
        row = replace(row, articles=[first, *(article for article in row.articles if article is not first)])
        row.importance = importance(row, self._model)
        if row != before:
            self.rows[row.id] = row
            self._changed(before, row)
        self._reindex(row.id)

    def _changed(self, before: DevelopmentRow | None, after: DevelopmentRow | None) -> None:
        """Every change to a development ends here. `before` is None if it is new, `after` if it has gone."""
        row = after or before
        assert row
        entry = Listed(after.first.time, after.importance, after.watches, after.day) if after else None
        days = [[tables.listing_key(each)] if each else [] for each in (before, after)]
        stories = [each.stories if each else [] for each in (before, after)]
        for table, (old, new) in ((self._by_day, days), (self._by_story, stories)):
            for key in dict.fromkeys([*old, *new]):
                _list(table, key, row.id, entry if key in new else None)
        if not after:
            self._release(row)

    def _release(self, row: DevelopmentRow) -> None:
        """The articles that remain of a development that has gone belong to none."""
        for key in (article.document.key for article in row.articles):
            if (placed := self.placements.get(key)) and placed.development == row.id:
                self.placements[key] = Placement(placed.article)
        for key in list(self._compared.get(row.id, ())):
            self._profiles.drop(key, "expired")

    def _evicted(self, id: str, row: DevelopmentRow, cause: Cause) -> None:
        self._changed(row, None)
        for story in row.stories:
            self.past_days.add(story, {row.day: row.entry})

    def _redact(self, id: str, row: DevelopmentRow, what: labels.Removal) -> None:
        self.change([id], lambda article: None if labels.covers(what, article.document) else article)

    def _remember(self, key: str, row: ComparedArticle) -> None:
        if row.development:
            self._compared.setdefault(row.development, {})[key] = row.profile
        else:
            self.comments.put(key, [row.profile])

    def _profile_deleted(self, key: str, row: ComparedArticle, cause: Cause) -> None:
        self.comments.remove(key)
        if id := row.development:
            del self._compared[id][key]
            if not self._compared[id]:
                del self._compared[id]
            self._reindex(id)

    def _reindex(self, id: str) -> None:
        if id in self._compared and id in self.rows:
            self.index.put(id, list(self.compared(id).values()))
        else:
            self.index.remove(id)


def _trimmed(articles: list[Article]) -> list[Article]:
    """Makes room in a full development by leaving out an early reprint, or else a report from the middle."""
    if len(articles) > MAX_ARTICLES:
        del articles[
            next((at for at, a in enumerate(articles[:-1]) if at and a.duplicate), MAX_ARTICLES // 2)
        ]
    return articles


def _list(table: TableRows[dict[str, Listed]], key: str, id: str, entry: Listed | None) -> None:
    entries = table.get(key) or {}
    if entries.get(id) == entry:
        return
    if entry:
        entries[id] = entry
    else:
        del entries[id]
    if entries:
        table[key] = entries
    else:
        del table[key]
