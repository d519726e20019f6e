import math
from collections import Counter

from agents.records.corrections import Forget
from agents.records.documents import Document
from agents.records.events import (
    Accepted,
    Corrected,
    Event,
    FeedbackGiven,
    Filed,
    Forgotten,
    StoryState,
    WatchSet,
)
from agents.records.identity import UNKNOWN_SOURCE, stable_id
from agents.routes import forward
from agents.stories.config import StoriesConfig
from agents.stories.tables import DOCUMENTS, STORIES, WATCHES, Retained
from agents.watches.query import matching
from stream.agent import Agent, Context


class StoriesAgent(Agent[Accepted]):
    def __init__(self, context: Context, config: StoriesConfig) -> None:
        self._context = context
        self._documents, self._stories = context.table(DOCUMENTS), context.table(STORIES)
        self._watches = context.table(WATCHES)
        self._frequency = Counter(t for _, row in self._documents.scan() for t in _terms(row.document))

    def process(self, record: Accepted) -> None:
        match record:
            case Document():
                self._file(record)
            case WatchSet():
                self._watches.pop(record.id, None)
                if record.query:
                    self._watches[record.id] = record.query
                self._forward(record)
            case FeedbackGiven(feedback=feedback):
                if row := self._documents.get(feedback.document.key):
                    self._forward(FeedbackGiven(feedback, row.document, row.story))
            case Corrected(correction=Forget() as what):
                self._forward(Forgotten(what))
            case _:
                self._forward(record)

    def _file(self, document: Document) -> None:
        key, name = document.ref.key, document.story or stable_id(document.ref.key)
        if key in self._documents or not document.sentences:
            return
        story = self._stories.get(name) or StoryState(
            id=name,
            title=(document.title or document.sentences[0]).text,
            title_from=document.ref,
            subject=document.subject,
            articles=0,
            voices=0,
        )
        story.articles += document.kind == "article"
        story.voices = story.articles
        self._stories[name] = story
        self._documents[key] = Retained(
            document=document, story=name, subject=document.subject or story.subject, duplicate_of=None
        )
        terms = _terms(document)
        self._frequency.update(terms)
        size = len(self._documents) + 1
        self._forward(
            Filed(
                document=document,
                story=story,
                voice=key if document.ref.source == UNKNOWN_SOURCE else document.ref.source,
                idf={term: round(math.log(size / self._frequency[term]), 2) for term in terms},
                topic=self._watches.get(name),
                watches=matching((w for w in self._watches.values() if w.id != name), document),
            )
        )

    def _forward(self, event: Event) -> None:
        forward(self._context, event)


def _terms(document: Document) -> list[str]:
    sentences = [document.title, *document.sentences] if document.title else document.sentences
    return list(dict.fromkeys(term for sentence in sentences for term in sentence.terms))
