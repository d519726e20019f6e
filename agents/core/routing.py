"""Sends each event from the stories agent to the analyses that select it."""

from collections.abc import Sequence

from msgspec import structs

from agents.core.analysis import Analysis, Keys
from agents.core.corrections import Mute
from agents.core.documents import Document
from agents.core.events import Corrected, DeleteNotice, Event, Forgotten, StoryMerged
from agents.core.topics import RAISED
from stream.agent import Context


def forward(context: Context, analyses: Sequence[Analysis], event: Event) -> None:
    for analysis in analyses:
        try:
            routed = route(analysis, event)
        except Exception as error:  # a fault in one analysis must not cost the others the record
            context.report(analysis.name, f"{analysis.name} could not select it: {error!r}")
            continue
        if not routed:
            continue
        keys, selected = routed
        if isinstance(keys, list):
            for key in {context.partition(analysis.topic, key): key for key in keys}.values():
                context.emit(analysis.topic, selected, key)  # once to each partition
        else:
            context.emit(analysis.topic, selected, keys)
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
        own = {name: stored for name, stored in document.features.items() if name == analysis.name}
        event = structs.replace(event, document=structs.replace(document, features=own))
    selected = analysis.select(event)
    return None if selected is None else (analysis.key(selected), selected)
