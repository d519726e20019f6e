from msgspec import Struct

from agents.records.documents import Document
from agents.records.events import StoryState
from agents.records.identity import DocRef
from agents.watches.records import StandingQuery
from stream.tables import Table


class Retained(Struct, kw_only=True):
    """A document with its place. Other analyses' views rely on these fields."""

    document: Document  # its latest version, with all its readings
    story: str
    subject: str | None
    duplicate_of: DocRef | None


DOCUMENTS: Table[Retained] = Table("stories.documents", Retained)
STORIES: Table[StoryState] = Table("stories.stories", StoryState)
WATCHES: Table[StandingQuery] = Table("stories.watches", StandingQuery)
