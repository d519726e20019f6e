"""The part of chains that runs in intake, where the parse is."""

from agents.chains.config import ChainsConfig
from agents.chains.records import ChainsReading
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: ChainsConfig) -> ChainsReading | None:
    return None
