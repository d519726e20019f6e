"""The part of polarization that runs in intake, where the parse is."""

from agents.parsed import ParsedPost
from agents.polarization.config import PolarizationConfig
from agents.polarization.records import PolarizationReading


def read(parsed: ParsedPost, config: PolarizationConfig) -> PolarizationReading | None:
    return None
