"""Refuses an instruction that an agent would later refuse or ignore, where its sender could not see that."""

from msgspec.structs import replace

from agents.core.corrections import (
    Merge,
    Move,
    Mute,
    RejectEvidence,
    RemoveFeed,
    Rename,
    RenameEntity,
    SetEntityType,
)
from agents.core.errors import NotFound
from agents.core.inputs import Feedback, Watch
from agents.feeds.analysis import FEEDS
from agents.polarization.queries import resolver
from agents.polarization.tables import LEDGER
from agents.text.query.grammar import parse_query
from newsloom.client.base import BaseClient
from newsloom.feeds.addresses import redacted
from stream.errors import Rejection


def resolved(client: BaseClient, record: object) -> list[object]:
    """The records to send for this one, with the ids that stories have now. Raises `NotFound`."""
    match record:
        case Watch(query=str(query)):
            parse_query(query)
        case RenameEntity() | SetEntityType():  # the id outlasts the name, so the history can follow it
            return [replace(record, entity=resolver(client.state).typed(record.entity) or record.entity)]
        case RejectEvidence():
            _check_evidence(client, record)
        case Move():
            client.state.document(record.document)
            if record.undoes:  # the story that it left may have ended, and is then started again
                return [record]
            return [replace(record, story=record.story and client.state.story(record.story).id)]
        case Merge():
            return [Merge(client.state.story(record.story).id, client.state.story(record.into).id)]
        case Rename():
            return [replace(record, story=client.state.story(record.story).id)]
        case Mute(what="story") if record.hours != 0:
            return [replace(record, name=client.state.story(record.name).id)]
        case RemoveFeed(url=given):  # feeds are listed without their credentials, and may be named so
            known = client.state.view.keys(FEEDS)
            if not (urls := [given] if given in known else [url for url in known if redacted(url) == given]):
                raise NotFound(f"feed {redacted(given)}", "feeds list", expires=False)
            return [RemoveFeed(url) for url in urls]
    return [record]


def check_feedback(client: BaseClient, feedback: Feedback) -> None:
    """Refuses feedback that would wait for its document, or that no agent would read."""
    document = client.state.document(feedback.document).document
    if feedback.label == "sentiment" and document.kind != "tweet":
        raise Rejection("only a tweet has a sentiment, and this is an article")


def _check_evidence(client: BaseClient, record: RejectEvidence) -> None:
    names, entry = resolver(client.state), client.state.view.get(LEDGER, record.document.key)
    pair = {names.typed(record.a), names.typed(record.b)}
    ids = [names.current(entity) for entity in entry.counted_ids] if entry else []
    for features in filter(None, (entry.counted, entry.withheld) if entry else ()):
        found = [(a.holder, a.target, a.sentence) for a in features.attitudes]
        found += [(tie.a, tie.b, tie.sentence) for tie in features.ties]
        if any({ids[a], ids[b]} == pair and sentence == record.sentence for a, b, sentence in found):
            return
    where = f"sentence {record.sentence} of “{record.document.id}” from “{record.document.source}”"
    raise NotFound(f"evidence on {record.a} and {record.b} in {where}", "graph edge")
