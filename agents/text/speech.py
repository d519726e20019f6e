"""Finds quotations, and the words with which English reports what someone said."""

import re

from agents.parsed import Parsed
from agents.text.positions import positions
from agents.text.words import word_set

QUOTATION_MARKS = frozenset('"“”«»「」')
_DOUBLE_MARKS = frozenset('"“”')
MAX_QUOTATION_TOKENS = 300

_SAYING = word_set("add say tell")
_ASSERTING = _SAYING | word_set("argue assert claim contend insist tweet warn write")
# Lemmas that make a statement someone else's rather than the writer's.
ATTRIBUTING_VERBS = _ASSERTING | word_set("accord accuse allege testify")
# Lemmas whose subject is the speaker of a quotation or the holder of a view.
SPEECH_VERBS = _ASSERTING | word_set(
    "ask believe complain continue declare explain note post reply respond state suggest think"
)
# Lemmas with which news names its source. They state no fact themselves, and nor do the other fillers.
REPORTING = _SAYING | word_set(
    "report accord according announce confirm state note statement spokesman spokeswoman spokesperson "
    "reporter reportedly"
)
FILLER = REPORTING | word_set(
    "people person mr. mr mrs. ms. near nearly approximately roughly early late new"
)
# For text that is not yet parsed: it opens with a quotation mark, or says that someone spoke.
REPORTED = re.compile(r"""^\s*["“‘«]|\b(?:said|says|told|wrote|reads|according to)\b""")
# Unlike `quoted_spans`, this finds all that is quoted, so that none of it is taken for the writer's.
# An unclosed double quotation runs to its paragraph's end, as a speech of several paragraphs does.
# A single one must close, since its mark may be an apostrophe.
QUOTATION_PATTERN = re.compile(
    r"""[“"'‘](?:
        (?:(?<=“)|(?<=")(?<![\w.,!?]")(?=\S)) [^”"]* [”"]?
        | (?<=['‘])(?<![\w.]['‘])(?=[^\W\d]) (?:[^‘’']|(?<=\w)[’'](?=\w)){1,600} [’'](?!\w)
    )""",
    re.VERBOSE,
)


def quotation_marks(parsed: Parsed) -> list[int]:
    """The tokens that are double quotation marks."""
    return positions(parsed.words, _DOUBLE_MARKS)


def quoted_spans(parsed: Parsed, marks: list[int]) -> list[tuple[int, int]]:
    """The token ranges inside closed double quotation marks, which can be given a speaker."""
    spans, opened = [], None
    for i in marks:
        at = parsed.starts[i]
        opens = parsed.words[i] == "“" or (parsed.words[i] == '"' and parsed.text[at - 1 : at] in " \n([")
        # A quotation of several paragraphs is opened anew in each, and closed only in the last.
        ends_one = not opens or parsed.text[at - 1] == "\n"
        if opened is not None and i - opened <= MAX_QUOTATION_TOKENS and ends_one:
            spans.append((opened + 1, i))
        opened = i if opens else None
    return spans
