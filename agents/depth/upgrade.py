"""Copies the references that release 0.1.0 stored to every partition, so that they serve other wordings."""

from agents.core.documents import Document
from agents.core.events import ReferenceAdded
from agents.core.identity import REFERENCE_SOURCE, DocRef
from agents.core.topics import ACCEPTED
from agents.depth.records import FEATURES, DepthFeatures
from agents.depth.tables import MAX_SHARED_PAGES, PAGES, SHARED, Page
from stream.codec import encode
from stream.topics import Input
from stream.view import View

LONG_AGO = -1.0  # an arrival that every other version of the page, and every withdrawal, overrules


def unshared_references(view: View) -> list[Input]:
    """The records that share the stored pages, unless some are shared already."""
    topics = [] if view.count(SHARED) else view.keys(PAGES)[-MAX_SHARED_PAGES:]
    return [Input(ACCEPTED.name, encode(_added(page))) for page in view.many(PAGES, topics).values()]


def _added(page: Page) -> ReferenceAdded:
    document = Document(
        kind="article",
        ref=DocRef(REFERENCE_SOURCE, page.subject),
        time=0,
        arrived=LONG_AGO,
        lang=page.lang,
        sentences=[],
        features=FEATURES.pack(DepthFeatures(sentences=page.sentences)),
    )
    return ReferenceAdded(subject=page.subject, lang=page.lang, document=document)
