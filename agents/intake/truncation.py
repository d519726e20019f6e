"""Finds where a news API or a feed cut an article short, so that half a sentence is not taken for news."""

import re

from agents.intake.draft import Draft
from agents.parsed import Parsed

LONGEST_TEASER = 1_500  # a longer text that ends in a bare ellipsis was written so
_ELLIPSIS = r"(?:…|\.\.\.(?!\.))"
_MORE = r"(?:read\s(?:more|on\b|the\s(?:full|rest))|continue\sreading)"
_MARK = re.compile(
    rf"""\s*(?:
      (?:{_ELLIPSIS}\s*)?\[\+?[\d,]+\ (?:chars|characters|symbols)\]
    | (?:\[{_ELLIPSIS}\]|\({_ELLIPSIS}\))(?:\s*{_MORE}[^.\n]{{0,150}})?
    | {_ELLIPSIS}\s*[\[(]?{_MORE}[^.\n]{{0,150}}
    | (?P<bare>{_ELLIPSIS})
    )\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_MARK = 200
_FINISHED = re.compile(r"""(?:(?<!\b[A-Z])(?<!\b[MD][rs])\.|[!?。！？])["'”’»)」]*$""")


def mark_cut(draft: Draft) -> bool:
    """Takes out the mark of a cut. If it fell within a sentence, leaves an ellipsis and returns True."""
    text = draft.text
    mark = _MARK.search(text, max(0, len(text) - _LONGEST_MARK))
    if not mark or (mark["bare"] and len(text) > LONGEST_TEASER):
        return False
    unfinished = mark.start() > 0 and not _FINISHED.search(text, max(0, mark.start() - 9), mark.start())
    draft.edit([(mark.start(), len(text), "…" if unfinished else "")])
    return unfinished


def without_last_sentence(parsed: Parsed) -> Parsed:
    """The parse without its last sentence. It must have at least two."""
    end = parsed.sentences[-1].start
    return Parsed(
        text=parsed.text[: parsed.starts[end]].rstrip(),
        lang=parsed.lang,
        words=parsed.words[:end],
        starts=parsed.starts[:end],
        lemmas=parsed.lemmas[:end],
        stop=parsed.stop[:end],
        pos=parsed.pos[:end],
        tags=parsed.tags[:end],
        heads=parsed.heads[:end],
        deps=parsed.deps[:end],
        sentences=parsed.sentences[:-1],
        entities=[entity for entity in parsed.entities if entity.end <= end],
    )
