"""The part of chains that runs in intake, where the parse is."""

import re

from agents.chains.analysis import ChainsConfig
from agents.chains.records import ChainsFeatures, DateMention
from agents.chains.timeline import MAX_SENTENCE_CHARACTERS
from agents.core.identity import DAY
from agents.core.inputs import ParsedPost
from agents.parsed import Parsed, Span
from agents.text.dates import days_in
from agents.text.statements import is_caption, refers_back

MAX_MENTIONS = 60
_ON_A_DATE = re.compile(r"\b[Oo]n (?:\w+day,? )?(?:\d\d? [A-Z]|[A-Z]\w+\.? \d)")


def extract(parsed: ParsedPost, config: ChainsConfig) -> ChainsFeatures | None:
    """Find the days that an English article mentions. An undated article has none, as "Friday" is unknown."""
    post = parsed.post
    if post.kind != "article" or parsed.body.lang != "en" or not post.dated:
        return None
    return ChainsFeatures(mentions(parsed.body, post.time // DAY))


def mentions(text: Parsed, today: int) -> list[DateMention]:
    found = (
        DateMention(index, day, explicit, explicit and day < today and _recalls(text, span))
        for index, span in enumerate(text.sentences)
        for day, explicit in days_in(text, span, today)
    )
    return list(dict.fromkeys(found))[:MAX_MENTIONS]


def _recalls(body: Parsed, span: Span) -> bool:
    """Whether the sentence says that something happened on one date, and can be quoted alone."""
    text = body.quote(span)
    return (
        len(_ON_A_DATE.findall(text)) == 1
        and "VBD" in body.tags[span.start : span.end]
        and text.endswith(".")
        and len(text) <= MAX_SENTENCE_CHARACTERS
        and not is_caption(body, span, text)
        and not refers_back(body, span)
    )
