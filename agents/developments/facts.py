"""Finds the facts in an article's opening that are worth a second alert, and the words to highlight."""

from agents.core.inputs import ParsedPost
from agents.developments.records import Fact
from agents.parsed import Parsed, Span
from agents.text.dates import TIMES
from agents.text.figures import TOLLS, Figure, figures_in
from agents.text.lead import Opening
from agents.text.negation import denied_terms
from agents.text.speech import FILLER
from agents.text.turns import ENDINGS

MAX_WORDS = 3  # highlighted in a lead, besides its figures


def tolls_in(opening: Opening) -> list[Fact]:
    """The first figure of each kind, such as the dead, in the lead or else in the headline."""
    parts = [(opening.lead, opening.body, opening.spans[opening.lead])]
    found: dict[str, Fact] = {}
    for index, text, span in [*parts, (None, opening.head, opening.head_span)] if opening.titled else parts:
        for figure in _figures(text, span):
            if figure.unit in TOLLS:
                found.setdefault(
                    figure.unit, Fact(figure.unit, figure.value, index, (figure.start, figure.end))
                )
    return list(found.values())


def denied_in(opening: Opening) -> str | None:
    return next(
        (t for t in denied_terms(opening.body, opening.spans[opening.lead]) if t in opening.verbs), None
    )


def tells_an_end(opening: Opening) -> bool:
    """Whether the headline and the lead both say that something is over, as in "the strike ended"."""
    body, span = opening.body, opening.spans[opening.lead]
    tokens = range(span.start, span.end)
    verbs = (ENDINGS & opening.head_terms).difference(denied_terms(body, span))
    # With an object, "she ended her campaign" is more often another wording of the first report.
    with_object = {body.heads[at] for at in tokens if body.deps[at] == "dobj"}
    return any(
        body.lemmas[at] in verbs
        and body.tags[at] in ("VBD", "VBN")
        and not (body.lemmas[at] == "end" and at in with_object)
        for at in tokens
    )


def highlights(parsed: ParsedPost, lead: int) -> list[tuple[int, int]]:
    """The lead's figures, and a few of the words that the headline has too: verbs, then the longest."""
    body, span = parsed.body, parsed.body.sentences[lead]
    terms = set(body.terms(span)) - TIMES - FILLER
    if parsed.title and parsed.post.text:
        terms = terms.intersection(parsed.title.lemmas) or terms
    words = {body.lemmas[at]: at for at in reversed(range(span.start, span.end)) if body.lemmas[at] in terms}
    verbs = [at for at in words.values() if body.pos[at] == "VERB"]
    chosen = sorted(words.values(), key=lambda at: (at not in verbs, -len(body.words[at]), at))[:MAX_WORDS]
    offset = body.starts[span.start]
    spans = [(body.starts[at] - offset, body.starts[at] - offset + len(body.words[at])) for at in chosen]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans + [(figure.start, figure.end) for figure in _figures(body, span)]):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _figures(text: Parsed, span: Span) -> list[Figure]:
    return figures_in(text, span, text.quote(span), set(text.lemmas[span.start : span.end]))
