"""The part of stories that runs in intake, where the parse is."""

from agents.parsed import ParsedPost
from agents.stories.config import StoriesConfig
from agents.stories.records import StoriesReading


def read(parsed: ParsedPost, config: StoriesConfig) -> StoriesReading | None:
    return None
