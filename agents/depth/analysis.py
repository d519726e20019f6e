"""Depth: what tweets explain about a subject that its reference lacks."""

from msgspec import structs

from agents.core.analysis import Analysis, Keys
from agents.core.documents import Sentence
from agents.core.events import DocumentAdded, DocumentRemoved, Event, ReferenceAdded, StoryMerged
from agents.core.identity import subject_key
from agents.depth import queries, tables
from agents.depth.records import CORROBORATING_SENTENCES, FEATURES, DepthConfig

QUOTED_CHARACTERS = 400
QUOTED_SENTENCES = 12  # of an article, for the entailment model


def select(event: Event) -> Event | None:
    match event:
        case ReferenceAdded(document=page):
            return structs.replace(event, document=structs.replace(page, sentences=[]))
        case DocumentAdded(document=document) if features := FEATURES.of(document):
            if document.kind == "tweet" and event.subject:
                text = " ".join(sentence.text for sentence in document.sentences)
                return event.cut([Sentence(text[:QUOTED_CHARACTERS])])
            if document.kind == "article" and not event.duplicate_of:
                lemmas = [" ".join(s.terms) for s in document.sentences[:CORROBORATING_SENTENCES]]
                doubting = list(dict.fromkeys(features.denials + features.negations))[:QUOTED_SENTENCES]
                quoted = {i: document.sentences[i].text[:QUOTED_CHARACTERS] for i in doubting}
                routed = structs.replace(features, sentences=lemmas, quoted=quoted)
                return event.cut([], features=FEATURES.pack(routed))
        case DocumentAdded(edit=True):  # it has no features now, but its earlier version may have had
            return DocumentRemoved(event.document.ref, event.story.id)
        case DocumentRemoved() | StoryMerged():
            return event
    return None


def by_subject(event: Event) -> Keys:
    """A story's tweets may have any subjects, so its articles and its changes go to every partition.

    So does a user's reference, whose subject may be worded in other ways.
    """
    if (isinstance(event, ReferenceAdded) and event.fetched) or (
        isinstance(event, DocumentAdded) and event.document.kind == "tweet"
    ):
        return subject_key(event.subject or "")
    return None


DEPTH = Analysis(
    name="depth",
    agent="agents.depth.agent:DepthAgent",
    extract="agents.depth.features:extract",
    text_only=True,
    select=select,
    key=by_subject,
    reads_references=True,
    alert_kinds=["depth"],
    placements="agents.depth.placement:placements",
    tables=tables.ALL,
    queries=[queries.findings],
    config=DepthConfig,
)
