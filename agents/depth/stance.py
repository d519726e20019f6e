"""Whether an English reply supports or denies the tweet that it answers.

These are rules, since a model fitted on RumourEval's noisy labels found denials no better than chance.
"""

import re
from collections.abc import Callable
from typing import Literal

from agents.text.negation import NEGATING_TOKENS
from agents.text.tokens import tokenize

Stance = Literal["supports", "denies"]
Contradicts = Callable[[str, str], bool]  # whether the first text contradicts the second

SHARED_WORDS = 2  # that a negating reply needs with the claim, before the entailment model is asked
REPEATED = 0.5  # the share of a supporting reply's words that are the claim's
MIN_LETTERS, STEM_LETTERS = 4, 5

# These match the tokens of `tokenize`, which drops apostrophes, joined by spaces.
_CALLS_FALSE = re.compile(
    r"\b(fake|faked|hoax|false|untrue|debunked|fabricated|bogus|misinformation|disinformation|unfounded"
    r"|baseless|incorrect|inaccurate|photoshopped|never happened|didnt happen"
    r"|(not|isnt|aint) (true|correct|accurate)|no (evidence|proof|truth)"
    r"|(youre|you are|you re|this is|thats|that is|its|it is) (just |all |a |an )*"
    r"(wrong|lie|lies|lying|nonsense|rubbish|bs|bullshit|myth|rumou?r)"
    r"|den(y|ies|ied) (that|reports?|claims?|rumou?rs?)|stop (lying|spreading)|(check|get) your facts)\b"
    r"|^(wrong|lies?|liars?|nonsense|rubbish|bs|bullshit|nope)( [.,!]|$)"
    r"|^no (, )?(it|he|she|they|there|that|this) (\w+ not|\w+nt)\b"
)
_AGREES = re.compile(r"^(true|confirmed|correct|agreed|exactly|yes|yep|indeed|i can confirm|can confirm)\b")


def calls_false(text: str) -> bool:
    return bool(_CALLS_FALSE.search(" ".join(token for token in tokenize(text, "en") if token != "@user")))


def stance_of(reply: str, claim: str, contradicts: Contradicts) -> Stance | None:
    """None for a question or a comment, as most replies are."""
    ours, theirs = ([token for token in tokenize(text, "en") if token != "@user"] for text in (reply, claim))
    said = " ".join(ours)
    if said.rstrip(" .!").endswith("?"):
        return None
    # A reply that repeats the claim's own "fake" or "not" agrees with it.
    if calls_false(reply) and not calls_false(claim):
        return "denies"
    own, claimed = (
        {word[:STEM_LETTERS] for word in words if len(word) >= MIN_LETTERS} for words in (ours, theirs)
    )
    shared = len(own & claimed)
    if NEGATING_TOKENS["en"].intersection(ours).difference(theirs):
        on_it = shared >= max(SHARED_WORDS, REPEATED * len(own))
        return "denies" if on_it and contradicts(reply, claim) else None
    return "supports" if _AGREES.match(said) or shared >= max(SHARED_WORDS, REPEATED * len(own)) else None
