"""The English verbs on which a story turns. All the rest of a sentence that has one may be old."""

# Each string holds verbs that mean the same, of which the first stands for all.
_ENDINGS = "end", "reopen", "resume restart"
_OTHERS = (
    "restore", "lift", "suspend halt", "cancel scrap", "postpone", "resign quit", "oust sack dismiss",
    "appoint", "elect", "impeach", "withdraw", "concede", "surrender", "arrest detain apprehend",
    "charge indict", "convict", "acquit", "sentence jail", "plead", "pardon", "free release", "sue", "fine",
    "settle", "overturn", "uphold", "approve ratify", "reject", "veto", "sign", "win", "extinguish", "rescue",
    "recall", "apologise apologize",
)  # fmt: skip

TURNS = {verb: verbs.split()[0] for verbs in (*_ENDINGS, *_OTHERS) for verb in verbs.split()}
ENDINGS = frozenset(verbs.split()[0] for verbs in _ENDINGS)  # which say that something is over
