"""The agent that makes each article a report of a new development, a report of a known one, or comment.

The task is first story detection within a topic, or event threading (Nallapati et al. 2004).
"""

from collections.abc import Callable
from functools import partial
from math import inf

from msgspec.structs import replace

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.alerts import AudiencesMerged
from agents.core.corrections import NamePublisher
from agents.core.events import (
    Corrected,
    DocumentAdded,
    FeedbackGiven,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.core.identity import stable_id
from agents.core.topics import RAISED
from agents.developments.alerts import alert_for, already_know, new_fact
from agents.developments.analysis import DevelopmentsConfig
from agents.developments.importance import FOLLOW_UP_WINDOW, follow_up, with_account
from agents.developments.matching import COMMENT_WINDOW, Match, fits_better, nearest, place, tweet_subject
from agents.developments.model import Model, load
from agents.developments.records import FEATURES, Profile
from agents.developments.repeats import VERDICTS, retellings
from agents.developments.store import DevelopmentStore
from agents.developments.tables import QUERIES, Article, DevelopmentRow, Placement, pinned_label
from agents.text.cascade import Cascade
from stream.agent import Context

RIVALS = 3  # the nearest developments, from which a new one may take articles
TWEETED_ABOUT = 20  # a tweet is compared with this many of its story's latest developments


class DevelopmentsAgent(AnalysisAgent):
    def __init__(self, context: Context, config: DevelopmentsConfig, model: Model | None = None) -> None:
        super().__init__(context, config)
        self._model = model or load(config.developments_model)
        self._store = DevelopmentStore(self.storage, self._model)
        self._rows, self._placements = self._store.rows, self._store.placements

    def on_document(self, event: DocumentAdded) -> None:
        if event.document.kind == "tweet":
            self._count_tweet(event)
            return
        before = self._placements.get(event.document.ref.key)
        own = self._development_of(event.document.ref.key)
        if event.rematched:
            if before and (late := sorted(set(_watches(event)) - set(before.article.watches))):
                was = before.article
                found = replace(was, watches=sorted(was.watches + late), late_watches=was.late_watches + late)
                self._store.put(found, own, self._store.profile(event.document.ref.key))
            return
        article = _article(event, before)
        if event.duplicate_of and (original := self._placements.get(event.duplicate_of.key)):
            self._store.put(article, self._rows.get(original.development or ""), None)
        elif before and event.moved:
            self._move(event, article, before.article, own)
        else:
            self._add(event, article, own, is_new=before is None)

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        def changed(article: Article) -> Article | None:
            if article.story != event.story:
                return article
            return replace(article, story=event.into) if isinstance(event, StoryMerged) else None

        self._store.change(self._rows.group(labels.story(event.story)), changed)
        if isinstance(event, StoryMerged):
            self._store.past_days.merge(event.story, event.into)
            self.context.emit(RAISED, AudiencesMerged(event.story, event.into))

    def on_watch(self, event: WatchSet) -> None:
        """A watch that is removed, or given another query, no longer has what it matched."""
        queries, query = self.table(QUERIES), event.query and event.query.query
        if queries.get(event.id, query or "") != query:
            self._store.change(
                self._rows.group(labels.watch(event.id)), partial(_with_watch, watch=event.id, matches=False)
            )
        if query:
            queries[event.id] = query

    def on_correction(self, event: Corrected) -> None:
        named = event.correction
        assert isinstance(named, NamePublisher)
        for source in named.sources:
            self._store.change(
                self._rows.quoting(labels.source(source)),
                lambda a: replace(a, voice=named.name) if a.document.source in named.sources else a,
            )

    def on_feedback(self, event: FeedbackGiven) -> None:
        """An article whose lead a user calls old or irrelevant is no report, or none for that watch."""
        feedback, key = event.feedback, event.feedback.document.key
        assert event.document
        about_lead = feedback.sentence in (None, FEATURES.required(event.document).lead)
        if feedback.label == "sentiment" or not about_lead or not (placed := self._placements.get(key)):
            return
        article, own, profile = placed.article, self._development_of(key), self._store.profile(key)
        if feedback.watch in (None, event.story):
            article = replace(article, dismissed=feedback.value is False)
            if feedback.value is None and feedback.label == "novel":
                article = replace(article, report=FEATURES.required(event.document).report)
            if feedback.value and feedback.label == "novel" and not article.can_found:
                article = replace(article, report=1.0)
        else:
            article = _with_watch(article, str(feedback.watch), feedback.value is not False)
        if article == placed.article:
            return
        if own or not profile:
            self._store.put(article, own, profile)
            if own and own.id not in self._rows:  # its profile went with it, and is needed for an undo
                self._store.put(article, None, profile)
        else:
            self._join(article, profile, nearest(profile, self._store.index, self._model, self._for(article)))

    def _add(self, event: DocumentAdded, article: Article, own: DevelopmentRow | None, is_new: bool) -> None:
        """Place a new or edited article. An edited one stays where it is, unless it now tells of another."""
        profile, matches = self._compare(event, article)
        matches.sort(key=lambda match: not (own and match.key == own.id and match.same))
        if original := event.translation_of and self._placements.get(event.translation_of.key):
            was = original.article  # only English can be told from comment, so its judgement stands for both
            article = (
                replace(article, report=was.report, text_report=was.text_report)
                if was.lang == "en"
                else article
            )
            if original.development and original.development in self._rows:
                matches = [Match(original.development, inf)]
        earlier = self._rows[matches[0].key].reports if matches and matches[0].same else []
        row = self._join(article, profile, matches)
        for match in matches if is_new and not article.duplicate else ():
            is_near = follow_up(match.score, seconds_apart=0) > 0  # most are not, and need not be read
            if is_near and (other := self._rows.get(match.key)) and not (row and row.id == other.id):
                share = follow_up(match.score, profile.time - other.first.time)
                self._store.save(replace(other, follow_ups=round(other.follow_ups + share, 3)))
        if row and article.is_report and not event.quiet and not (event.edit and is_new):
            fact = new_fact(event.document, earlier) if article.can_found else None
            self.alert(alert_for(event, article, row, fact), once_besides=None if fact else already_know(row))

    def _move(self, event: DocumentAdded, article: Article, was: Article, own: DevelopmentRow | None) -> None:
        """An article keeps its development when its story changes, unless a user's choice says otherwise."""
        profile = self._store.profile(article.document.key)
        if not own and not was.duplicate and not article.can_found:
            self._store.put(article, None, profile)
        elif own and not (article.pinned and was.story != article.story and self._is_shared(own, article)):
            self._store.put(article, own, profile or self._compare(event, article)[0])
            if article.pinned and profile and own.id in self._rows:
                self._merge_twin(self._rows[own.id], profile)
        else:
            self._store.put(article, None, None)
            self._join(replace(article, quiet=True), *self._compare(event, article), split_off=True)

    def _merge_twin(self, row: DevelopmentRow, profile: Profile) -> None:
        """Two developments that a user's stories kept apart become one when a user brings them together."""
        in_story = self._store.of_story(row.first.story).keys() - {row.id}
        matches = nearest(profile, self._store.index, self._model, in_story.__contains__)
        if profile != self._store.profile(row.first.document.key) or not (matches and matches[0].same):
            return
        twins = row, self._rows[matches[0].key]
        kept, ended = sorted(twins, key=lambda each: (each.split_off, each.first.time, each.id))
        if len({article.story for each in twins for article in each.articles if article.pinned}) == 1:
            profiles = [self._store.profile(article.document.key) for article in ended.articles]
            self._store.save(replace(ended, articles=[]))
            for article, its_profile in zip(ended.articles, profiles, strict=True):
                self._store.put(article, self._rows[kept.id], its_profile)

    def _compare(self, event: DocumentAdded, article: Article) -> tuple[Profile, list[Match]]:
        document, index, allowed = event.document, self._store.index, self._for(article)
        features = FEATURES.required(document)
        return place(document, features, event.idf, index, self._model, event.boilerplate, allowed)

    def _join(
        self, article: Article, profile: Profile, matches: list[Match], split_off: bool = False
    ) -> DevelopmentRow | None:
        """Put an article in the development that it matches, or else in a new one if it is a report."""
        row = self._rows[matches[0].key] if matches and matches[0].same else None
        if founds := row is None and article.can_found:
            id = stable_id(article.document.key, article.lead)
            while id in self._rows:
                id = stable_id(id)
            row = DevelopmentRow(id=id, articles=[], split_off=split_off)
        self._store.put(article, row, profile)
        if row and founds:
            self._gather_comment(row.id, profile)
            self._take_over(row.id, profile, matches[:RIVALS])
            if matches and row.id in self._rows and matches[0].key in self._rows:
                self._note_retellings(self._rows[row.id], self._rows[matches[0].key])
        return row and self._rows.get(row.id)

    def _note_retellings(self, new: DevelopmentRow, nearest: DevelopmentRow) -> None:
        """They change no grouping and no alert. A briefing reads them, so as not to say one thing twice."""
        ours, theirs = (self._store.profile(row.first.document.key) for row in (new, nearest))
        cascade = Cascade(self.config.cache, vectors=0, verdicts=VERDICTS)
        if ours and theirs and (found := retellings((new.first, ours), (nearest.first, theirs), cascade)):
            self._store.save(replace(new, retellings=found))

    def _gather_comment(self, id: str, profile: Profile) -> None:
        """Comment may arrive before the report that it is about."""
        for match in nearest(profile, self._store.comments, self._model, window=COMMENT_WINDOW):
            placed = self._placements.get(match.key) if match.same and id in self._rows else None
            if placed:
                self._adopt(id, placed.article)

    def _take_over(self, id: str, founder: Profile, rivals: list[Match]) -> None:
        """An article may have joined a related development only because its own had not begun."""
        for rival in (match.key for match in rivals if match.key in self._rows):
            compared = self._store.compared(rival)
            for key in list(compared)[1:]:
                peers = [profile for other, profile in compared.items() if other != key]
                placed = self._placements.get(key) if id in self._rows else None
                if placed and fits_better(compared[key], founder, peers, self._model):
                    self._adopt(id, placed.article)

    def _adopt(self, id: str, article: Article) -> None:
        """Move an article to a development, and its reprints with it."""
        row = self._rows[id]
        if _may_share(row, article) and (article.story in row.stories or article.lang in row.languages):
            own = self._development_of(article.document.key)
            reprints = [a for a in own.articles if a.duplicate and a.lead == article.lead] if own else []
            for each in (article, *reprints):
                self._store.put(each, self._rows[id], self._store.profile(each.document.key))

    def _count_tweet(self, event: DocumentAdded) -> None:
        tweet, listed = event.document, self._store.of_story(event.story.id)
        recent = [id for id, entry in listed.items() if abs(tweet.time - entry.time) <= FOLLOW_UP_WINDOW]
        entries = filter(None, map(self._store.index.get, recent[-TWEETED_ABOUT:]))
        founders = {entry.key: entry.profiles[0] for entry in entries}
        if founders and (id := tweet_subject(tweet, founders)):
            row = self._rows[id]
            self._store.save(replace(row, accounts=with_account(row.accounts, event.voice)))

    def _for(self, article: Article) -> Callable[[str], bool]:
        """Tells by a development's id whether the article may join it."""
        in_story = self._store.of_story(article.story)

        def may_join(id: str) -> bool:
            if article.pinned or self._rows.has(pinned_label(id)):
                return id in in_story and _may_share(self._rows[id], article)
            # Vectors alone are weak evidence, so languages meet only where the stories agent joined them.
            entry = self._store.index.get(id)
            return id in in_story or not entry or any(each.lang == article.lang for each in entry.profiles)

        return may_join

    def _development_of(self, key: str) -> DevelopmentRow | None:
        placed = self._placements.get(key)
        return self._rows.get(placed.development) if placed and placed.development else None

    @staticmethod
    def _is_shared(row: DevelopmentRow, article: Article) -> bool:
        """Whether a development has an original article in a story other than this one's."""
        others = (a for a in row.articles if a.document != article.document and not a.duplicate)
        return any(other.story != article.story for other in others)


def _may_share(row: DevelopmentRow, article: Article) -> bool:
    """An article whose story a user chose shares a development only with articles of that story."""
    elsewhere = any(other.pinned and other.story != article.story for other in row.articles)
    return not elsewhere and (not article.pinned or article.story in row.stories)


def _with_watch(article: Article, watch: str, matches: bool) -> Article:
    others = set(article.watches) - {watch}
    late = [other for other in article.late_watches if matches or other != watch]
    return replace(article, watches=sorted(others | {watch} if matches else others), late_watches=late)


def _watches(event: DocumentAdded) -> list[str]:
    """Those that the article can raise an alert for. A story's own watch has all the story's articles."""
    found = [event.topic, *(watch for watch in event.watches if watch.alerts)]
    return [watch.id for watch in found if watch and not event.duplicate_of]


def _article(event: DocumentAdded, before: Placement | None) -> Article:
    document, features, was = event.document, FEATURES.required(event.document), before and before.article
    watches = _watches(event)
    if was and event.only_moved:  # a watch follows only what arrives after it was added
        watches = [id for id in was.watches if id != was.story] + ([event.topic.id] if event.topic else [])
    return Article(
        document=document.ref,
        time=document.time,
        story=event.story.id,
        voice=event.voice,
        lang=document.lang,
        title=document.with_title[0].text if features.headline_tells else None,
        lead=document.sentences[features.lead].text,
        url=document.url,
        report=was.report if was and event.moved else features.report,  # feedback may have overruled it
        text_report=features.text_report,
        major=features.major,
        day=features.day,
        tolls={toll.unit: toll.value for toll in features.tolls},
        verbs=features.verbs,
        denied=features.denied,
        watches=sorted(set(watches)),
        late_watches=was.late_watches if was else [],
        duplicate=event.duplicate_of is not None,
        translation=event.translation,
        pinned=event.story.pinned,
        quiet=was.quiet if was else document.backfill or event.catch_up or event.moved or event.edit,
        dismissed=bool(was and was.dismissed),
    )
