"""The part of chains that runs in intake, where the parse is."""

from agents.chains.analysis import ChainsConfig
from agents.chains.dates import mentions
from agents.chains.records import ChainsFeatures
from agents.core.identity import DAY
from agents.core.inputs import ParsedPost


def extract(parsed: ParsedPost, config: ChainsConfig) -> ChainsFeatures | None:
    """Find the days that an English article mentions. An undated article has none, as "Friday" is unknown."""
    post = parsed.post
    if post.kind != "article" or parsed.body.lang != "en" or not post.dated:
        return None
    return ChainsFeatures(mentions(parsed.body, post.time // DAY))
