"""The part of depth that runs in intake, where the parse is."""

from agents.depth.config import DepthConfig
from agents.depth.records import DepthReading
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: DepthConfig) -> DepthReading | None:
    return None
