"""Tells whether an English sentence is a statement that can be quoted alone."""

import re

from agents.parsed import Parsed, Span
from agents.text.dates import DAYS
from agents.text.words import word_set

FINITE = frozenset(("VBD", "VBZ", "VBP", "MD"))
ENDED = re.compile(r"""[.!?。！？;…]\s?["'”’»)」]*$""")
_CAPTION_SIGN = re.compile(
    r", (?:left|right|center),|\((?:L|R|left|right)\)|file photo|Photo ?[:/]|Getty Images| \| "
)
_CAPTION_OPENERS = ("FILE", "Updated ", "Published ", "Posted ")
_FULL_DATE = re.compile(r" \d\d?, \d{4}")
_OPENING_WORDS = 8
_CONNECTIVE_PHRASES = (["in", "fact"], ["for", "example"])
PRONOUNS = word_set("he she they him his her their them")
OPENERS = PRONOUNS | word_set(
    "it its this that these those such but and or so yet also however meanwhile still instead then there "
    "here both another other others some nevertheless nonetheless moreover furthermore therefore thus "
    ", ; indeed because which plus later neither"
)
# After "the", these point back at the sentence before.
POINTERS = word_set(
    "move comment remark statement decision announcement group two pair latter change finding"
)


def is_caption(body: Parsed, span: Span, text: str) -> bool:
    """A caption is cut short, points into a picture, or has a full date last or in the present tense."""
    if text.startswith(_CAPTION_OPENERS) or text.endswith(("...", "…")) or _CAPTION_SIGN.search(text):
        return True
    if not (date := _FULL_DATE.search(text)):
        return False
    verbs = (tag for tag in body.tags[span.start : span.end] if tag in FINITE)
    return date.end() >= len(text) - 1 or next(verbs, "VBZ") in ("VBZ", "VBP")


def refers_back(body: Parsed, span: Span) -> bool:
    """Whether the sentence opens with a connective, or has a pronoun before any noun."""
    opening = body.lemmas[span.start : min(span.end, span.start + 3)]
    if body.words[span.start].lower() in OPENERS or opening[:2] in _CONNECTIVE_PHRASES:
        return True
    points_back = len(opening) == 3 and opening[0] == "the" and opening[1] in POINTERS
    if points_back and body.pos[span.start + 2] in ("VERB", "AUX"):
        return True
    for i in range(span.start, min(span.end, span.start + _OPENING_WORDS)):
        if body.words[i].lower() in PRONOUNS:
            return True
        if body.pos[i] in ("PROPN", "NOUN") and body.lemmas[i] not in DAYS:
            return False
    return False
