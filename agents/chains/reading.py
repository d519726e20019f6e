"""The part of chains that runs in intake, where the parse is."""

from agents.chains.config import ChainsConfig
from agents.chains.dates import mentions
from agents.chains.records import ChainsReading
from agents.parsed import ParsedPost
from agents.records.identity import DAY


def read(parsed: ParsedPost, config: ChainsConfig) -> ChainsReading | None:
    """The days that an English article mentions. Without a date of its own, "Friday" could be any."""
    post = parsed.post
    if post.kind != "article" or parsed.body.lang != "en" or not post.dated:
        return None
    return ChainsReading(mentions(parsed.body, post.time // DAY))
