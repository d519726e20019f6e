"""The agent that scores each document against its story and its watches, and keeps their summaries."""

from typing import Any

from msgspec import structs

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.conflicts import SENTENCE_CONFLICTS, Statement
from agents.core.corrections import Forget
from agents.core.events import (
    DocumentAdded,
    DocumentRemoved,
    FeedbackGiven,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.core.labels import Removal
from agents.core.storage import Cause, TableRows
from agents.novelty import tables
from agents.novelty.adaptation import Adapters
from agents.novelty.analysis import NoveltyConfig, feedback_scope, scopes_of
from agents.novelty.article import Article
from agents.novelty.claims import keys_of
from agents.novelty.digest import digest
from agents.novelty.meaning import check_meaning
from agents.novelty.memory import Memory
from agents.novelty.memory_store import StoredMemories
from agents.novelty.model import THRESHOLD, shipped
from agents.novelty.records import FEATURES
from agents.novelty.scoring import ScoredSentence, judge, topic_of
from agents.novelty.selection import familiar_from, select_for_watch
from agents.novelty.tables import (
    Contradiction,
    EarlierSentence,
    Judgement,
    NoveltyState,
    Update,
    is_watch,
    row_key,
    scope_label,
)
from agents.novelty.translations import mark_translated
from agents.novelty.withdrawal import put_back, withdraw
from agents.text.cascade import Cascade
from agents.text.conflicts import ConflictLog
from agents.text.hashes import fingerprint32
from stream.agent import Context
from stream.errors import Rejection

# The calls to each model for one article. A watch's summary gets vectors too, and no verdicts.
MAX_VERDICTS, MAX_VECTORS, SUMMARY_VECTORS = 4, 4, 4


class NoveltyAgent(AnalysisAgent):
    """Rows carry their `scope_label` and not a story's or a watch's label, so the hooks pass that one on."""

    def __init__(self, context: Context, config: NoveltyConfig) -> None:
        super().__init__(context, config)
        self._config, self._models, self._memories = config, shipped(), StoredMemories(self.storage)
        self._stories = self.table(tables.STORIES, self._story_deleted, self._redact_state)
        self._watches = self.table(tables.WATCHES, redact=self._redact_state)
        self._updates = self.table(tables.UPDATES, redact=self._redact_update)
        self._adapters = self.table(tables.ADAPTERS)
        self._contradictions = self.table(tables.CONTRADICTIONS, redact=self._redact_contradictions)
        self._conflicts = ConflictLog(self, SENTENCE_CONFLICTS)

    def on_document(self, event: DocumentAdded) -> None:
        article = Article(event.document, frozenset(event.boilerplate), event.idf)
        for scope, copy in scopes_of(event).items():
            judged = event.rematched and row_key(scope, event.document.ref.key) in self.table(tables.WATCHED)
            if self.context.owns(scope) and not judged:
                self._judge(scope, copy, article)

    def _judge(self, scope: str, event: DocumentAdded, article: Article) -> None:
        document = event.document
        # A tweet is judged but not remembered, or it would silence the first article to confirm it.
        counts = document.kind == "article" and event.duplicate_of is None
        memory, adapters = self._memories.load(scope), self._adapters.get(scope)
        about = topic_of(document, event.topic, event.story.title)
        state, places, familiar = self._states(scope).get(scope) or NoveltyState(), None, None
        if is_watch(scope):
            places = select_for_watch(article, about, adapters)
            familiar = familiar_from(state.skipped, article)
            state.skipped = round(state.skipped + 1 - len(places) / (len(article) or 1), 2)
        sentences = judge(article, memory, about, self._models, adapters, places, familiar, remember=counts)
        english = document.lang == "en"
        if document.kind == "article" and not is_watch(scope):
            self._check_meaning(scope, event, article, sentences if counts and english else [], memory)
        outdone = []
        if counts and len(event.story.languages) > 1 and not is_watch(scope):
            outdone = mark_translated(event, sentences, self._memories.latest(memory), state, self._config)
        judgements = self.table(tables.judgement_table(scope, document.kind))
        key, judgement = row_key(scope, document.ref.key), _judgement(event, sentences)
        if not counts:
            judgements[key] = judgement
            return
        cascade = Cascade(self._config.cache, vectors=SUMMARY_VECTORS, verdicts=0) if english else None
        update, judgement.lead = digest(event, article, sentences, state, memory, cascade, self._config)
        judgements[key] = judgement
        update.removed += outdone
        state.articles += not event.edit
        state.latest = max(state.latest, document.time)
        if update.news or update.added or update.removed:
            self._log(scope, state, update)
        self._states(scope)[scope] = state
        self._memories.save(scope, event, memory, [scored.claim for scored in sentences])

    def _check_meaning(
        self,
        scope: str,
        event: DocumentAdded,
        article: Article,
        sentences: list[ScoredSentence],
        memory: Memory,
    ) -> None:
        self._conflicts.follow(event)
        ref = event.document.ref
        key, past = row_key(scope, ref.key), self._memories.past(scope, ref, memory)
        # The sentences that an edit left unchanged are not judged again, so they keep their scores.
        before = self._contradictions.get(key, {}) if event.edit else {}
        current = {fingerprint32(scored.claim.sentence.text) for scored in sentences if before}
        found = {mark: score for mark, score in before.items() if mark in current}
        cascade = Cascade(self._config.cache, vectors=MAX_VECTORS, verdicts=MAX_VERDICTS)
        for judged in check_meaning(article, sentences, past, cascade) if past.sentences else ():
            entry = found[fingerprint32(judged.scored.claim.sentence.text)] = Contradiction(
                judged.contradiction
            )
            if other := judged.contradicts:
                entry.earlier = EarlierSentence(other.text, other.document)
                said = Statement(
                    text=other.text,
                    document=other.document,
                    time=other.time,
                    voice=other.voice,
                    url=other.url,
                )
                self._conflicts.add_sentences(event, judged.scored.index, said, judged.contradiction)
        if found:
            self._contradictions[key] = found
        else:
            self._contradictions.discard(key)

    def on_document_removed(self, event: DocumentRemoved) -> None:
        scope = tables.story_scope(event.story)
        what = Forget(source=event.document.source, id=event.document.id)
        for rows in self.storage.opened.values():
            if rows is not self._stories:
                rows.remove(what, "moved", within=scope_label(scope))
        if scope in self._stories.quoting(labels.target(what)):
            self._redact_state(scope, self._stories[scope], what)

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        self._end(tables.story_scope(event.story))

    def on_watch(self, event: WatchSet) -> None:
        scope, query = tables.watch_scope(event.id), event.query and event.query.query
        state = self._watches.get(scope)
        if not state or state.query != query:  # a watch with a new query starts afresh
            self._end(scope)
            if query:
                self._watches[scope] = NoveltyState(query=query)

    def on_feedback(self, event: FeedbackGiven) -> None:
        feedback, document, scope = event.feedback, event.document, feedback_scope(event)
        assert document
        judgements = self.table(tables.judgement_table(scope, document.kind))
        key = row_key(scope, document.ref.key)
        judgement = judgements.get(key) if FEATURES.of(document) else None
        count = len(judgement.scores()) if judgement else 0
        fits = feedback.sentence is None or 0 <= feedback.sentence < count
        if event.again and not (judgement and fits):
            return  # the user did not send it this time, so there is no mistake to report
        if judgement is None:
            where = "Its story" if feedback.watch is None else f"The watch {feedback.watch!r}"
            raise Rejection(f"{where} has not judged this document, so there is nothing to correct.")
        if not fits:
            raise Rejection(
                f"The document's sentences are numbered 0 to {count - 1}, not {feedback.sentence}."
            )
        indexes = range(count) if feedback.sentence is None else [feedback.sentence]
        label, value = feedback.label, None if feedback.value is None else bool(feedback.value)
        changed = [i for i in indexes if judgement.labels.get(f"{label} {i}") != value]
        adapters = self._adapters.get(scope) or Adapters()
        # A sentence without a score is treated as one that the model got only just wrong.
        unadapted, near_miss = judgement.unadapted_scores(), THRESHOLD - 0.01 * bool(value)
        for i in changed:
            name, stems = f"{label} {i}", keys_of(document.sentences[i].terms, document.lang)
            if value is None:
                del judgement.labels[name]
                adapters.of(label).unlearn(stems, judgement.steps.pop(name, 0.0))
                continue
            judgement.labels[name] = value
            if not event.learned:
                score = unadapted[i][label == "novel"] if i in unadapted else near_miss
                if step := adapters.teach(label, stems, score, value):
                    judgement.steps[name] = round(judgement.steps.get(name, 0.0) + step, 4)
        if state := self._states(scope).get(scope):
            self._adapters[scope] = adapters
        if label == "relevant" and changed:
            texts, now = {document.sentences[i].text for i in changed}, state or NoveltyState()
            if value is False:
                update = withdraw(judgement, now, document.ref, texts)
            else:
                update = put_back(judgement, now, texts, self._config.summary_sentences)
            if state:
                if update.added or update.removed:
                    self._log(scope, state, update)
                self._states(scope)[scope] = state
        judgements[key] = judgement

    def _states(self, scope: str) -> TableRows[NoveltyState]:
        return self._watches if is_watch(scope) else self._stories

    def _log(self, scope: str, state: NoveltyState, update: Update) -> None:
        news = [line.as_shown() for line in update.news]
        self._updates[row_key(scope, state.updates)] = structs.replace(update, news=news)
        self._updates.discard(row_key(scope, state.updates - tables.MAX_UPDATES))
        state.updates += 1

    def _end(self, scope: str) -> None:
        self.storage.expire(scope_label(scope))
        self._memories.uncache(scope_label(scope))

    def _story_deleted(self, scope: str, state: NoveltyState, cause: Cause) -> None:
        if cause == "evicted":
            self._end(scope)

    def _redact_state(self, scope: str, state: NoveltyState, what: Removal) -> None:
        _remove_lines(what, state.summary, state.revisions)
        state.once_held = []
        self._states(scope)[scope] = state

    def _redact_update(self, key: str, update: Update, what: Removal) -> None:
        _remove_lines(what, update.news, update.added, update.removed)
        self._updates[key] = update

    def _redact_contradictions(self, key: str, row: dict[int, Contradiction], what: Removal) -> None:
        self._contradictions[key] = {
            mark: found
            for mark, found in row.items()
            if not (found.earlier and labels.covers(what, found.earlier.document))
        }


def _remove_lines(what: Removal, *lists: list[Any]) -> None:
    for lines in lists:
        lines[:] = [line for line in lines if not labels.covers(what, line.document)]


def _judgement(event: DocumentAdded, sentences: list[ScoredSentence]) -> Judgement:
    """The scores to store. Boilerplate has none, nor have the sentences that a watch skipped."""
    judgement = Judgement(
        [scored.relevance for scored in sentences],
        [0.0 if event.duplicate_of else scored.novelty for scored in sentences],
        unjudged=len(event.document.sentences) - len(sentences),
        posted=event.document.tweet_ids,
    )
    if judgement.unjudged:
        judgement.indexes = [scored.index for scored in sentences]
    if any(scored.unadapted != (scored.relevance, scored.novelty) for scored in sentences):
        judgement.unadapted = [scored.unadapted for scored in sentences]
    return judgement
