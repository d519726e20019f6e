"""The English equivalent of each rule, over Penn Treebank tags."""

from itertools import pairwise

from agents.depth.rules.tweet import Tweet, has_no_emoticon, lacks

THINKING = frozenset(
    "think understand believe know feel hope wish expect guess suppose wonder reckon".split()
)
FIRST_PERSON = frozenset("i me my mine myself we us our ours ourselves".split())
_FINITE = frozenset(("VBZ", "VBP", "VBD"))


def has_noun_subject(tweet: Tweet) -> bool:
    tags = (token.tag for token in tweet.tokens if token.tag not in ("RB", ",", "-RRB-", "''"))
    return any(a.startswith(("NN", "CD")) and (b in _FINITE or b == "MD") for a, b in pairwise(tags))


def ends_in_present_or_past(tweet: Tweet) -> bool:
    return any(token.tag in _FINITE for sentence in tweet.sentences[-1:] for token in sentence)


def has_no_verb_of_thinking(tweet: Tweet) -> bool:
    """A participle, as in "is known as", reports no one's thought."""
    return not any(t.lemma in THINKING and t.tag[:2] == "VB" and t.tag != "VBN" for t in tweet.tokens)


def has_no_first_person(tweet: Tweet) -> bool:
    return not any(token.tag[:3] == "PRP" and token.word.lower() in FIRST_PERSON for token in tweet.tokens)


RULES = (
    has_noun_subject,
    ends_in_present_or_past,
    has_no_verb_of_thinking,
    lacks(r"[!?]|(?i:\b(?:lol|lmf?ao|rofl|ha(?:ha)+h?|he(?:he)+)\b)"),
    lacks(
        r"\b(?:u|ur|ya|(?i:omg|wtf|smh|tbh|idk|imo|pls|plz|thx|gonna|wanna|gotta|kinda|cuz|y'all))\b(?!\.\w)"
    ),
    lacks(r"([a-z])\1\1|([A-HJ-WYZ])\2\2\2"),  # but not III or AAA
    has_no_first_person,
    has_no_emoticon,
    lacks(r"~(?!\s?\d)|\.{4}"),  # three dots mostly mark a headline cut short
)
