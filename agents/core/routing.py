"""Sends each event from the stories agent to the analyses that select it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from msgspec import Raw, structs

from agents.core.analysis import Analysis, Keys
from agents.core.corrections import Mute
from agents.core.documents import Document
from agents.core.events import Corrected, DeleteNotice, DocumentAdded, Event, Forgotten, StoryMerged
from agents.core.topics import RAISED
from stream.agent import Context
from stream.codec import encode


def forward(context: Context, analyses: Sequence[Analysis], event: Event) -> None:
    shared = (
        _SharedParts(event) if isinstance(event, DocumentAdded) and event.document.kind == "article" else None
    )
    for analysis in analyses:
        try:
            routed = route(analysis, event)
        except Exception as error:  # a fault in one analysis must not cost the others the record
            context.report(analysis.name, f"{analysis.name} could not select it: {error!r}")
            continue
        if not routed:
            continue
        keys, selected = routed
        value: Any = shared.reused_in(selected) if shared else selected
        if not isinstance(keys, list):
            context.emit(analysis.topic, value, keys)
        elif keys:
            value = Raw(encode(value))
            for key in {context.partition(analysis.topic, key): key for key in keys}.values():
                context.emit(analysis.topic, value, key)  # once to each partition
    if isinstance(event, StoryMerged) or (
        isinstance(event, Corrected) and isinstance(event.correction, Mute)
    ):
        context.emit(RAISED, event)  # the alerts agent keeps the mutes


def route(analysis: Analysis, event: Event) -> tuple[Keys, Event] | None:
    """Where an analysis gets an event, and in what form. A document carries only that analysis's features."""
    if isinstance(event, Forgotten):
        return (None, event) if analysis.kinds else None
    if isinstance(event, DeleteNotice):
        return (None, event) if "tweet" in analysis.kinds else None
    if isinstance(document := getattr(event, "document", None), Document):
        if document.kind not in analysis.kinds:
            return None
        name, features = analysis.name, document.features
        own = {name: features[name]} if name in features else {}
        event = structs.replace(event, document=structs.replace(document, features=own))
    selected = analysis.select(event)
    return None if selected is None else (analysis.key(selected), selected)


class _SharedParts:
    """Several analyses take an article's sentences and term weights whole, so each is encoded only once."""

    def __init__(self, event: DocumentAdded) -> None:
        self._event = event

    def reused_in(self, selected: Event) -> Event:
        """A copy that gives the same JSON, and is fit for nothing but encoding."""
        if not isinstance(selected, DocumentAdded):
            return selected
        if selected.document.sentences is self._event.document.sentences:
            document = structs.replace(selected.document, sentences=self._sentences)
            selected = structs.replace(selected, document=document)
        if selected.idf and selected.idf is self._event.idf:
            selected = structs.replace(selected, idf=self._idf)
        return selected

    @cached_property
    def _sentences(self) -> Raw:
        return Raw(encode(self._event.document.sentences))

    @cached_property
    def _idf(self) -> Raw:
        return Raw(encode(self._event.idf))
