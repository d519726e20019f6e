"""Chooses among reports in several languages for a reader."""

from collections.abc import Iterable

from agents.core.settings import CommonConfig


def language_for_reader(available: Iterable[str], config: CommonConfig) -> str:
    """The first of the reader's languages that is available, or else the first that is."""
    found = list(available)
    wanted = (code.strip().lower().partition("-")[0] for code in config.reader_languages)
    return next((code for code in wanted if code in found), found[0] if found else "")
