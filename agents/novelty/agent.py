from agents.core.agent import AnalysisAgent
from agents.core.corrections import Forget
from agents.core.documents import Document
from agents.core.events import (
    DeleteNotice,
    DocumentAdded,
    DocumentRemoved,
    FeedbackGiven,
    Forgotten,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.novelty.adaptation import Adapters
from agents.novelty.alerting import alert_for
from agents.novelty.analysis import feedback_thread, threads_of
from agents.novelty.article import Article
from agents.novelty.claims import keys_of
from agents.novelty.config import NoveltyConfig
from agents.novelty.digest import digest
from agents.novelty.judge import Verdict, judge, topic_of
from agents.novelty.memory import Memory
from agents.novelty.model import THRESHOLD, shipped
from agents.novelty.records import FEATURES
from agents.novelty.selection import familiar_from, select_for_watch
from agents.novelty.tables import Judgement, Moved, Thread, Update, is_watch, story_thread, watch_thread
from agents.novelty.threads import Threads
from stream.agent import Context
from stream.errors import Rejection


class NoveltyAgent(AnalysisAgent):
    def __init__(self, context: Context, config: NoveltyConfig) -> None:
        super().__init__(context, config)
        self._config, self._models, self._threads = config, shipped(), Threads(context, config)

    def on_document(self, event: DocumentAdded) -> None:
        article = Article(event.document, frozenset(event.boilerplate), event.idf)
        for name, seen in threads_of(event).items():
            if self.context.owns(name):
                self._judge(name, seen, article)

    def _judge(self, name: str, event: DocumentAdded, article: Article) -> None:
        document = event.document
        # A tweet is judged but not remembered, or it would silence the first article to confirm it.
        counts = document.kind == "article" and event.duplicate_of is None
        memory, adapters = self._threads.memory(name), self._threads.adapters.get(name)
        about = topic_of(document, event.topic, event.story.title)
        thread, places, familiar = self._threads.get(name) or Thread(), None, None
        if is_watch(name):
            places = select_for_watch(article, about, adapters)
            familiar = familiar_from(thread.skipped, article)
            thread.skipped = round(thread.skipped + 1 - len(places) / (len(article) or 1), 2)
        verdicts = judge(
            article,
            memory,
            about,
            self._models,
            places=places,
            familiar=familiar,
            adapters=adapters,
            remember=counts,
        )
        judgement = _judgement(event, verdicts)
        self._threads.judgements(name, document.kind).put(
            name, document.ref.key, judgement, document.backfill
        )
        if counts:
            self._follow(name, thread, event, article, verdicts, memory)
            self._threads.remember(name, document, memory, len(verdicts))

    def _follow(
        self,
        name: str,
        thread: Thread,
        event: DocumentAdded,
        article: Article,
        verdicts: list[Verdict],
        memory: Memory,
    ) -> None:
        update = digest(event, article, verdicts, thread, memory, self._config)
        if event.moved:
            _credit(thread, update)
        thread.articles += not event.edit
        thread.latest = max(thread.latest, event.document.time)
        if update.news or update.added or update.removed:
            self._threads.log(name, thread, update, event.document.backfill)
        if not event.quiet and (alert := alert_for(event, update, thread.paces, self._config)):
            self.alert(alert)
        self._threads.put(name, thread, event.document.backfill)

    def on_document_removed(self, event: DocumentRemoved) -> None:
        what = Forget(source=event.document.source, id=event.document.id)
        self._threads.erase(what, story_thread(event.story), held_too=not event.returns)

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        self._threads.drop(story_thread(event.story))

    def on_watch(self, event: WatchSet) -> None:
        name = watch_thread(event.id)
        query = event.query and event.query.query
        thread = self._threads.get(name)
        if not thread or thread.query != query:  # another question starts afresh
            self._threads.drop(name)
            if query:
                self._threads.put(name, Thread(query=query), backfill=False)

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        if isinstance(event, DeleteNotice):
            self.on_delete_notice(event)
            return
        self._threads.erase(event.what)

    def on_delete_notice(self, event: DeleteNotice) -> None:
        self._threads.tweets.forget(event.what)

    def on_feedback(self, event: FeedbackGiven) -> None:
        feedback, document, name = event.feedback, event.document, feedback_thread(event)
        assert document
        judgements = self._threads.judgements(name, document.kind)
        judgement = judgements.get(name, document.ref.key) if FEATURES.of(document) else None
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
        value = bool(feedback.value)
        fresh = [i for i in indexes if judgement.labels.get(f"{feedback.label} {i}") != value]
        adapters = self._threads.adapters.get(name) or Adapters()
        # A sentence that was not judged teaches as a narrow mistake would.
        unadapted, narrow = judgement.unadapted_scores(), THRESHOLD - 0.01 * value
        for i in fresh:
            judgement.labels[f"{feedback.label} {i}"] = value
            if not event.learned:
                score = unadapted[i][feedback.label == "novel"] if i in unadapted else narrow
                adapters.teach(
                    feedback.label, keys_of(document.sentences[i].terms, document.lang), score, value
                )
        judgements.put(name, document.ref.key, judgement)
        if thread := self._threads.get(name):
            self._threads.adapters[name] = adapters
            if not value:
                self._strike(name, thread, document, fresh, feedback.label)

    def _strike(self, name: str, thread: Thread, document: Document, indexes: list[int], label: str) -> None:
        """What the user calls old is not alerted, and what they call irrelevant also leaves the summary."""
        struck = {(document.ref, document.sentences[i].text) for i in indexes}
        for pace in thread.paces.values():
            pace.held = [line for line in pace.held if (line.document, line.text) not in struck]
        if label == "relevant" and (gone := [x for x in thread.summary if (x.document, x.text) in struck]):
            thread.summary = [line for line in thread.summary if line not in gone]
            removed = [Moved(line.text, line.document, "marked not relevant") for line in gone]
            self._threads.log(name, thread, Update(time=thread.latest, removed=removed))
        self._threads.put(name, thread)


def _credit(thread: Thread, update: Update) -> None:
    """News that waits in a reprint's words becomes its original's."""
    lines = {line.text: line for line in update.news}
    for pace in thread.paces.values():
        pace.held = [lines.get(line.text, line) for line in pace.held]


def _judgement(event: DocumentAdded, verdicts: list[Verdict]) -> Judgement:
    """Boilerplate has no verdict, nor has what a watch skipped."""
    judgement = Judgement(
        [verdict.relevance for verdict in verdicts],
        [0.0 if event.duplicate_of else verdict.novelty for verdict in verdicts],
        unjudged=len(event.document.sentences) - len(verdicts),
        posted=event.document.posted,
    )
    if judgement.unjudged:
        judgement.indexes = [verdict.index for verdict in verdicts]
    if any(verdict.unadapted != (verdict.relevance, verdict.novelty) for verdict in verdicts):
        judgement.unadapted = [verdict.unadapted for verdict in verdicts]
    return judgement
