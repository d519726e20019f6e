"""How documents, stories and sources are written. All of it describes style, not truth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from agents.credibility.balance import Balance, balance_of, jumps, total
from agents.credibility.factors import CAVEAT, class_counts, factors_of, judged, tag
from agents.credibility.records import CLASS_BITS, OPINION_FROM, Style
from agents.credibility.tables import ARTICLES, SOURCES, Scored
from agents.records.identity import UNKNOWN_SOURCE, DocRef, iso_time
from agents.stories.tables import DOCUMENTS
from newsloom.views.source_statistics import source, sources
from newsloom.views.stories import document_keys
from stream.view import View

__all__ = ["add_to_documents", "add_to_stories", "along", "source", "sources"]

Row = dict[str, Any]
STORY_DOCUMENTS = 2_000  # a story's figures cover its latest this many
_CLASS_NAMES = [
    [name for name, bit in CLASS_BITS.items() if bits & bit] for bits in range(2 ** len(CLASS_BITS))
]


def add_to_documents(view: View, documents: dict[str, Row]) -> None:
    """Add `opinion`, `bias` and `style` to documents, and `style` to their sentences; None without a model.

    A document's `style`: the other factors, the counts of `along`, `bias_classes` (each class's
    `count` and `share`) and `agency`. A sentence's: `kind` (fact or opinion), `positivity`, `negativity`,
    `objectivity`, `tag`, `so_pmi`, `bias_words`, `bias_share` and `marks` (each `start`, `end`, `classes`).
    """
    stored = view.many(ARTICLES, [key for key, row in documents.items() if row["kind"] == "article"])
    for key, row in documents.items():
        reading, scored = row["retained"].document.readings.credibility, stored.get(key)
        for part in (row, *row["sentences"]):
            part["style"] = None
        if reading is None:
            continue
        # The agent may not have come to an edit yet.
        orientations = (
            scored.orientations if scored and len(scored.orientations) == len(reading.styles) else None
        )
        for i, (sentence, style) in enumerate(zip(row["sentences"], reading.styles, strict=True)):
            if sentence["opinion"] is not None:
                sentence["style"] = _sentence(
                    style, sentence["opinion"], orientations[i] if orientations else None
                )
        if sentences := judged(reading, row["retained"].boilerplate):
            factors = factors_of(sentences, scored.factors["so_pmi"] if scored else None)
            words, counts = sum(s.style.words for s in sentences), class_counts(s.style for s in sentences)
            row["opinion"], row["bias"] = factors.pop("opinion"), factors.pop("bias")
            row["style"] = {
                **factors,
                **_counts(balance_of([sentence.opinion for sentence in sentences])),
                "bias_classes": {
                    name: {"count": n, "share": round(n / words, 4)} for name, n in counts.items()
                },
                "agency": reading.agency,
            }


def add_to_stories(view: View, stories: dict[str, Row], *, detailed: bool) -> None:
    """Add `style`: `along` the story's articles in event time, less duplicates. None if none is measured.

    It also has `sources` (each `source`, `articles`, `opinion`, `bias` and the counts), the most opinionated
    first. `detailed` adds each source's `usual_opinion` over all its articles, and an `anova` of `opinion`.
    """
    for story, row in stories.items():
        found = view.many(ARTICLES, document_keys(view, story, STORY_DOCUMENTS))
        ordered = sorted(found.items(), key=lambda item: item[1].time)
        articles = [(DocRef.from_key(key), scored) for key, scored in ordered if not scored.duplicate]
        style = row["style"] = _along([(ref, scored.time, scored.balance) for ref, scored in articles])
        if style:
            style |= _by_source(view, articles, detailed=detailed)


def along(view: View, chain: Sequence[DocRef]) -> Row | None:
    """The balance of fact and opinion along these articles, in this order. None if none is measured.

    Fields: `facts` and `opinions` (sentences), `ratio` (facts to an opinion; None if there is no opinion),
    `opinion_share`, `steady` (None for one article), `note`, and `articles` (each `source`, `id`,
    `published_at`, the four figures, and `jump_from`: the share before, where it jumps).
    """
    found, articles = view.many(DOCUMENTS, [ref.key for ref in chain]), []
    for row in (found[ref.key] for ref in chain if ref.key in found):
        reading = row.document.readings.credibility
        if reading and (scores := [sentence.opinion for sentence in judged(reading, row.boilerplate)]):
            articles.append((row.document.ref, row.document.time, balance_of(scores)))
    return _along(articles)


def _along(articles: list[tuple[DocRef, int, Balance]]) -> Row | None:
    if not articles:
        return None
    balances = [balance for _, _, balance in articles]
    left = {at: round(share, 4) for at, share in jumps(balances)}
    rows = [
        {"source": ref.source, "id": ref.id, "published_at": iso_time(time)}
        | _counts(balance)
        | {"jump_from": left.get(at)}
        for at, (ref, time, balance) in enumerate(articles)
    ]
    steady = not left if rows[1:] else None
    return _counts(total(balances)) | {"steady": steady, "articles": rows, "note": CAVEAT}


def _by_source(view: View, articles: list[tuple[DocRef, Scored]], *, detailed: bool) -> Row:
    grouped: dict[str, list[Scored]] = defaultdict(list)
    for ref, scored in articles:
        if not scored.wire_copy and ref.source != UNKNOWN_SOURCE:
            grouped[ref.source].append(scored)
    rows: list[Row] = [
        {
            "source": name,
            "articles": len(its),
            "opinion": round(sum(scored.factors["opinion"] or 0 for scored in its) / len(its), 4),
            "bias": round(sum(scored.factors["bias"] or 0 for scored in its) / len(its), 4),
            **_counts(total(scored.balance for scored in its)),
        }
        for name, its in grouped.items()
    ]
    rows.sort(key=lambda row: (-row["opinion"], row["source"]))
    if not detailed:
        return {"sources": rows}

    from agents.credibility.inference import anova, moments_of

    known = view.many(SOURCES, list(grouped))
    for row in rows:
        usual = known.get(row["source"])
        certain = usual and usual.measured >= usual.enough
        row["usual_opinion"] = round(usual.running["opinion"].moments.mean, 4) if usual and certain else None
    test = anova(
        {name: moments_of([s.factors["opinion"] or 0 for s in its]) for name, its in grouped.items()}
    )
    return {"sources": rows, "anova": test and asdict(test)}


def _counts(balance: Balance) -> Row:
    facts, opinions = balance
    return {
        "facts": facts,
        "opinions": opinions,
        "ratio": round(facts / opinions, 2) if opinions else None,
        "opinion_share": round(balance.share, 4),
    }


def _sentence(style: Style, opinion: float, so_pmi: float | None) -> Row:
    listed = sum(mark.listed for mark in style.marks)
    return {
        "kind": "opinion" if opinion >= OPINION_FROM else "fact",
        "positivity": style.positivity,
        "negativity": style.negativity,
        "objectivity": style.objectivity,
        "tag": tag(style),
        "so_pmi": so_pmi,
        "bias_words": listed,
        "bias_share": round(min(listed / style.words, 1.0), 4),
        "marks": [{"start": m.start, "end": m.end, "classes": _CLASS_NAMES[m.classes]} for m in style.marks],
    }
