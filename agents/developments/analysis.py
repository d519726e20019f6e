"""Developments: each thing that happened, its reports, its importance and its alert."""

from dataclasses import dataclass
from pathlib import Path

from agents.core.analysis import Analysis, single_partition
from agents.core.corrections import NamePublisher
from agents.core.documents import Document
from agents.core.events import (
    Corrected,
    DocumentAdded,
    Event,
    FeedbackGiven,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.core.settings import CommonConfig, setting
from agents.developments import tables
from agents.developments.queries import development, development_of, developments
from agents.developments.records import FEATURES
from stream.changelog import Changelog


@dataclass(frozen=True, kw_only=True)
class DevelopmentsConfig(CommonConfig):
    developments_model: Path | None = setting(None, "Weights to use in place of the shipped ones")


def select(event: Event) -> Event | None:
    match event:
        case DocumentAdded(document=Document(kind="tweet") as tweet):
            is_new = not (event.moved or event.edit or event.rematched)
            return event.cut(tweet.sentences) if is_new and event.story.articles else None
        case DocumentAdded() | FeedbackGiven(document=Document()):
            assert event.document
            return event if FEATURES.analysis in event.document.features else None
        case StoryMerged() | StoryExpired() | WatchSet() | Corrected(correction=NamePublisher()):
            return event
    return None


DEVELOPMENTS = Analysis(
    name="developments",
    agent="agents.developments.agent:DevelopmentsAgent",
    extract="agents.developments.features:extract",
    select=select,
    key=single_partition,  # since a development may have reports in several stories
    rematch=True,
    alert_kinds=["story", "novelty"],
    uses=["credibility"],
    cost=3,
    tables=tables.ALL,
    changelogs=[Changelog("developments", tables.DEVELOPMENTS, development_of)],
    queries=[developments, development],
    config=DevelopmentsConfig,
)
