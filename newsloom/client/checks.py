"""Refuses an instruction that an agent would later refuse or ignore, where its sender could not see that."""

from msgspec.structs import replace

from agents.core.corrections import Merge, Move, Mute, RemoveFeed, Rename
from agents.core.errors import NotFound
from agents.core.inputs import Watch
from agents.feeds.analysis import FEEDS
from agents.text.query.grammar import parse_query
from newsloom.client.base import BaseClient
from newsloom.feeds.addresses import redacted


def resolved(client: BaseClient, record: object) -> list[object]:
    """The records to send for this one, with the ids that stories have now. Raises `NotFound`."""
    match record:
        case Watch(query=str(query)):
            parse_query(query)
        case Move():
            client.state.document(record.document)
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
                raise NotFound(f"feed {redacted(given)}", "feeds list")
            return [RemoveFeed(url) for url in urls]
    return [record]
