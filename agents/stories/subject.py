"""What a news text is about: step 1 of the deep information method."""

from collections import Counter
from collections.abc import Iterator

from agents.parsed import Parsed, Span
from agents.text.positions import positions

TITLE_WEIGHT, FIRST_PARAGRAPH_WEIGHT, REST_WEIGHT = 0.9, 0.075, 0.025
MAX_COMPOUND_WORDS = 5
_NOUNS = frozenset(("NOUN", "PROPN"))


def subject_of(title: Parsed | None, body: Parsed) -> str | None:
    """The noun or compound noun of the title or first paragraph with the highest weighted frequency.

    A language with no tagger offers its names instead, and has no subject if it has none.
    """
    end = _first_paragraph_end(body)
    parts = [(title, 0, len(title.words), TITLE_WEIGHT)] if title else []
    parts.append((body, 0, end, FIRST_PARAGRAPH_WEIGHT))
    written: dict[tuple[str, ...], str] = {}
    # The text's spelling comes first, because headlines often capitalise every word.
    for parsed, start, stop, _ in reversed(parts):
        for span in _compounds(parsed, start, stop):
            written.setdefault(tuple(parsed.lemmas[span.start : span.end]), parsed.quote(span))
    lengths: dict[str, set[int]] = {}
    for lemmas in written:
        lengths.setdefault(lemmas[0], set()).add(len(lemmas))
    scores = dict.fromkeys(written, 0.0)
    for parsed, start, stop, weight in (*parts, (body, end, len(body.words), REST_WEIGHT)):
        text = parsed.lemmas[start:stop]
        found = Counter(tuple(text[i : i + n]) for i in positions(text, lengths) for n in lengths[text[i]])
        for lemmas in scores:
            scores[lemmas] += weight * found[lemmas]
    best = max(scores, key=lambda lemmas: (round(scores[lemmas], 6), len(lemmas)), default=None)
    return written[best] if best else None


def _first_paragraph_end(body: Parsed) -> int:
    """The token after it. Text with no line breaks is given three sentences."""
    line_end = body.text.find("\n")
    opening = [s for s in body.sentences[:3] if line_end < 0 or body.starts[s.start] < line_end]
    return (opening or body.sentences)[len(opening) and -1].end if body.sentences else 0


def _compounds(parsed: Parsed, start: int, stop: int) -> Iterator[Span]:
    """Each longest run of nouns."""
    if not any(parsed.pos[start:stop]):
        yield from (span for span in parsed.entities if start <= span.start and span.end <= stop)
        return
    run = start
    for i in range(start, stop + 1):
        if i < stop and parsed.pos[i] in _NOUNS and not parsed.stop[i] and _is_word(parsed.words[i]):
            continue
        if 0 < i - run <= MAX_COMPOUND_WORDS:
            yield Span(run, i)
        run = i + 1


def _is_word(word: str) -> bool:
    return word[0].isalpha() and "/" not in word and word != "RT"
