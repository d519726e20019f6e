"""The part of opinion that runs in intake, where the parse is."""

from agents.opinion.config import OpinionConfig
from agents.opinion.records import OpinionReading
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: OpinionConfig) -> OpinionReading | None:
    return None
