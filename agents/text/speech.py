"""Finds quotations, and the words with which English reports what someone said."""

import re

from agents.text.words import word_set

_SAYING = word_set("add say tell")
_ASSERTING = _SAYING | word_set("argue assert claim contend insist tweet warn write")
# Lemmas that make a statement someone else's rather than the writer's.
ATTRIBUTING_VERBS = _ASSERTING | word_set("accord accuse allege testify")
# For text that is not yet parsed: it opens with a quotation mark, or says that someone spoke.
REPORTED = re.compile(r"""^\s*["“‘«]|\b(?:said|says|told|wrote|reads|according to)\b""")
# An unclosed double quotation runs to its paragraph's end, as a speech of several paragraphs does.
# A single one must close, since its mark may be an apostrophe.
QUOTATION_PATTERN = re.compile(
    r"""[“"'‘](?:
        (?:(?<=“)|(?<=")(?<![\w.,!?]")(?=\S)) [^”"]* [”"]?
        | (?<=['‘])(?<![\w.]['‘])(?=[^\W\d]) (?:[^‘’']|(?<=\w)[’'](?=\w)){1,600} [’'](?!\w)
    )""",
    re.VERBOSE,
)
