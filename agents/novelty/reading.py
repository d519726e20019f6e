"""The part of novelty that runs in intake, where the parse is."""

from agents.novelty.config import NoveltyConfig
from agents.novelty.records import NoveltyReading
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: NoveltyConfig) -> NoveltyReading | None:
    return None
