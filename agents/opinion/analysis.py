"""Opinion: the sentiment of each story's tweets, and its shifts."""

from msgspec import structs

from agents.core.analysis import Analysis, Keys, by_story
from agents.core.documents import Document, Sentence
from agents.core.events import DocumentAdded, DocumentRemoved, Event, FeedbackGiven, StoryExpired, StoryMerged
from agents.opinion.records import FEATURES, OpinionConfig
from agents.opinion.tables import LABELS, STORY_OPINIONS, TWEET_SENTIMENTS


def select(event: Event) -> Event | None:
    match event:
        case DocumentAdded(document=document) if FEATURES.of(document):
            return event.cut(_as_one_sentence(document))
        case DocumentAdded(edit=True):  # its earlier version may have been classified
            return DocumentRemoved(event.document.ref, event.story.id)
        case DocumentRemoved() | StoryMerged() | StoryExpired():
            return event
        case FeedbackGiven(document=Document() as document) if event.feedback.label == "sentiment":
            cut = structs.replace(document, title=None, links=[], sentences=_as_one_sentence(document))
            return structs.replace(event, document=cut)
    return None


def key(event: Event) -> Keys:
    # Every partition learns from a new label, so that a tweet is classified alike whichever story it is in.
    return None if isinstance(event, FeedbackGiven) and not event.again else by_story(event)


def _as_one_sentence(document: Document) -> list[Sentence]:
    return [Sentence(" ".join(sentence.text for sentence in document.sentences))]


OPINION = Analysis(
    name="opinion",
    agent="agents.opinion.agent:OpinionAgent",
    extract="agents.opinion.sentiment:extract",
    text_only=True,
    select=select,
    key=key,
    kinds=("tweet",),
    alert_kinds=["opinion"],
    placements="agents.opinion.placement:placements",
    tables=[TWEET_SENTIMENTS, STORY_OPINIONS, LABELS],
    config=OpinionConfig,
)
