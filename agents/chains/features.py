"""The part of chains that runs in intake, where the parse is."""

from agents.chains.analysis import ChainsConfig
from agents.chains.records import ChainsFeatures, DateMention
from agents.core.identity import DAY
from agents.core.inputs import ParsedPost
from agents.parsed import Parsed
from agents.text.dates import days_in

MAX_MENTIONS = 60


def extract(parsed: ParsedPost, config: ChainsConfig) -> ChainsFeatures | None:
    """Find the days that an English article mentions. An undated article has none, as "Friday" is unknown."""
    post = parsed.post
    if post.kind != "article" or parsed.body.lang != "en" or not post.dated:
        return None
    return ChainsFeatures(mentions(parsed.body, post.time // DAY))


def mentions(text: Parsed, today: int) -> list[DateMention]:
    found = (
        DateMention(index, *day)
        for index, span in enumerate(text.sentences)
        for day in days_in(text.words[span.start : span.end], today)
    )
    return list(dict.fromkeys(found))[:MAX_MENTIONS]
