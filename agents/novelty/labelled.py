"""The labelled sentences on which novelty is trained and evaluated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import Struct, structs

from agents.core.documents import Document
from agents.core.watches import StandingQuery
from agents.novelty.records import FEATURES, NoveltyFeatures


class Label(Struct, kw_only=True):
    """A row of a user's file. Rows are in reading order."""

    topic: str
    document: str
    text: str
    relevant: bool = True
    novel: bool
    query: str | None = None  # the topic in words; one row of the topic is enough
    lang: str | None = None


@dataclass(frozen=True)
class Topic:
    name: str
    query: StandingQuery | None
    # Paragraph i of a document is its label i.
    documents: Sequence[tuple[Document, list[Label]]]

    def relevant_only(self) -> "Topic":
        cut = (_relevant_part(document, labels) for document, labels in self.documents)
        return replace(self, documents=[(document, labels) for document, labels in cut if document.sentences])


def _relevant_part(document: Document, labels: list[Label]) -> tuple[Document, list[Label]]:
    places = {old: new for new, old in enumerate(i for i, label in enumerate(labels) if label.relevant)}
    kept = [i for i, sentence in enumerate(document.sentences) if sentence.paragraph in places]
    sentences = (document.sentences[i] for i in kept)
    part = structs.replace(
        document,
        sentences=[structs.replace(s, paragraph=places[s.paragraph]) for s in sentences],
        features=FEATURES.pack(NoveltyFeatures([FEATURES.required(document).shapes[i] for i in kept])),
    )
    return part, [labels[i] for i in places]
