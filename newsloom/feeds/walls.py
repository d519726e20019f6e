"""Tells an article from the consent page or paywall that a site shows in its place."""

import re

from agents.text.speech import REPORTED
from newsloom.readers.wording import stems

_LEAST_SHARED_WORDS = 0.4  # of the words of the headline, or of the teaser
_FEWEST_WORDS = 3  # less tells nothing of what the entry is about
_PLEA = re.compile(
    r"(?i)\b(?:(?:subscribe|sign (?:in|up)|log ?in|register)(?: \w+){0,3} to (?:continue|keep|read|unlock)"
    r"|to (?:continue|keep) reading\b.{0,60}\b(?:subscri|sign|log|regist)"
    r"|already (?:a subscriber|have an account)"
    r"|(?:article|story|content) is (?:only |exclusively )?(?:for|available to|reserved for) "
    r"(?:\w+ )?(?:subscribers|members)"
    r"|you(?:[’']ve| have) (?:reached|used|read) (?:all )?your\b.{0,30}\b(?:limit|free)"
    r"|réservée? aux abonnés|nur für abonnenten|(?:exclusivo|solo) para suscriptores)"
)


def before_wall(text: str) -> str:
    """The paragraphs that come before a demand to subscribe or sign in."""
    paragraphs = text.split("\n\n")
    pleas = (i for i, words in enumerate(paragraphs) if _PLEA.search(words) and not REPORTED.search(words))
    return "\n\n".join(paragraphs[: next(pleas, None)])


def is_wall(text: str, title: str, teaser: str) -> bool:
    """Whether the page is about something else than the entry, or stops where the teaser does."""
    shown = before_wall(text)
    if shown != text and len(shown) <= len(teaser):
        return True
    found = stems(shown)
    wanted = [words for words in map(stems, (title, teaser)) if len(words) >= _FEWEST_WORDS]
    return bool(wanted) and all(len(words & found) < _LEAST_SHARED_WORDS * len(words) for words in wanted)
