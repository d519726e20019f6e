"""The part of credibility that runs in intake, where the parse is."""

from agents.credibility.config import CredibilityConfig
from agents.credibility.records import CredibilityReading
from agents.parsed import ParsedPost


def read(parsed: ParsedPost, config: CredibilityConfig) -> CredibilityReading | None:
    return None
