"""The paper's nine rules for an explanatory tweet, numbered as in its table 1."""

from collections.abc import Callable

from agents.depth.rules import english, japanese
from agents.depth.rules.tweet import Tweet, tweet_of
from agents.parsed import Parsed

RULES: dict[str, tuple[Callable[[Tweet], bool], ...]] = {"en": english.RULES, "ja": japanese.RULES}


def broken_rules(parsed: Parsed) -> list[int] | None:
    """The numbers of the rules that a tweet breaks, or None if its language has no rules or no tagger."""
    if parsed.lang not in RULES or not any(parsed.tags):
        return None
    tweet = tweet_of(parsed)
    return [number for number, holds in enumerate(RULES[parsed.lang], 1) if not holds(tweet)]
