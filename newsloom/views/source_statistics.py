"""Each source's statistics, and comparisons between sources. They describe style, not truth."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from difflib import get_close_matches
from functools import reduce
from statistics import quantiles
from typing import Any

from agents.credibility.factors import CAVEAT, FACTORS, SUMS, Factor
from agents.credibility.quantiles import quartiles
from agents.credibility.tables import SOURCES, Joint, Moments, Source
from agents.records.identity import UNKNOWN_SOURCE, iso_time
from stream.errors import UserError
from stream.view import View

Row = dict[str, Any]
MOST_GROUPS = 100


def sources(
    view: View, by: Factor = "opinion", *, recent: bool = False, lowest_first: bool = False
) -> list[Row]:
    """Rows of `sources.jsonl`: those of `source`, with a `rank` by the mean of one factor.

    Uncertain sources and `unknown` have no rank, and come after all others, the busiest first.
    """
    ranked: list[tuple[float, str, Row]] = []
    others: list[Row] = []
    for name, stored in view.rows(SOURCES):
        row = _row(name, stored)
        summary: Row | None = (row["recent"] if recent else row)[by]
        if summary and not row["uncertain"] and summary["count"] >= min(stored.enough, len(stored.recent)):
            ranked.append((summary["mean"] * (1 if lowest_first else -1), name, row))
        else:
            others.append(row | {"rank": None})
    others.sort(key=lambda row: (row["source"] == UNKNOWN_SOURCE, -row["articles"], row["source"]))
    return [row | {"rank": rank} for rank, (_, _, row) in enumerate(sorted(ranked), 1)] + others


def source(view: View, name: str) -> Row | None:
    """One source's row.

    Fields: `source`, `articles` (any language, duplicates left out), `duplicates`, `wire_copy`, `measured`,
    `uncertain`, `first_at`, `last_at`, `sentences`, `tagged_share` and `opinion_share` (of sentences),
    `bias_classes` (each class's `count` and `share` of words), `note`; for each factor None or `count`,
    `mean`, `sd`, `median`, `iqr`, `low` and `high` (95%, of the mean); and `recent`, with `articles`,
    `since` and each factor.
    """
    stored = view.get(SOURCES, name)
    return _row(name, stored) if stored else None


def resolve_names(view: View, typed: Sequence[str]) -> list[str]:
    """Sources' names as they are stored. Case and outer spaces do not matter. Raises `UserError`."""
    names = view.keys(SOURCES)
    exact, folded = set(names), {name.casefold(): name for name in names}
    found = []
    for name in (name.strip() for name in typed):
        if name not in exact and name.casefold() not in folded:
            close = [folded[match] for match in get_close_matches(name.casefold()[:200], folded, 1)]
            hint = f"Did you mean “{close[0]}”?" if close else "`newsloom sources` lists them."
            raise UserError(f"There is no source “{name}”. {hint}")
        found.append(name if name in exact else folded[name.casefold()])
    return found


def compare(
    view: View,
    groups: Mapping[str, Sequence[str]],
    factors: Sequence[Factor] = FACTORS,
    *,
    recent: bool = False,
) -> list[Row]:
    """Compare named groups of sources; with none, the busiest sources that are not uncertain.

    A row for each factor: `factor`; `groups` (each `name`, `sources`, `uncertain`, `count`, `mean`, `sd`,
    `low`, `high`), the highest first and the uncertain last; `anova` and `pairs` (see `inference.Anova` and
    `Contrast`); `correlations` (Pearson's r with each factor, over `correlated` articles); and `note`.
    """
    from agents.credibility import inference, running

    members = _members(view, groups)
    everyone = [stored for group in members.values() for stored in group.values()]
    if recent:
        joint = reduce(
            running.with_article, (e.values for stored in everyone for e in stored.recent), Joint()
        )
    else:
        joint = running.pooled_joint(stored.joint for stored in everyone)
    correlations, enough, rows = running.correlations(joint), max(stored.enough for stored in everyone), []
    for factor in factors:
        pooled = {
            name: running.pooled(_moments(stored, factor, recent=recent) for stored in group.values())
            for name, group in members.items()
        }
        pooled = dict(
            sorted(pooled.items(), key=lambda item: (item[1].count < enough, -item[1].mean, item[0]))
        )
        test = inference.anova(pooled)
        rows.append(
            {
                "factor": factor,
                "groups": [
                    {"name": name, "sources": list(members[name]), "uncertain": moments.count < enough}
                    | _estimate(moments, factor)
                    for name, moments in pooled.items()
                ],
                "anova": test and asdict(test),
                "pairs": [vars(contrast) for contrast in inference.scheffe(pooled)],
                "correlations": correlations[factor],
                "correlated": joint.count,
                "note": CAVEAT,
            }
        )
    return rows


def _members(view: View, groups: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Source]]:
    if not groups:
        certain = [(name, stored) for name, stored in view.rows(SOURCES) if not _uncertain(name, stored)]
        if len(certain) < 2:
            raise UserError(
                "Fewer than two sources have enough articles. Name the ones to compare all the same."
            )
        certain.sort(key=lambda item: (-item[1].measured, item[0]))
        return {name: {name: stored} for name, stored in certain[:MOST_GROUPS]}
    if not 2 <= len(groups) <= MOST_GROUPS:
        raise UserError(f"Name from 2 to {MOST_GROUPS} sources or groups to compare, not {len(groups)}.")
    members = {name: view.many(SOURCES, resolve_names(view, typed)) for name, typed in groups.items()}
    for name, count in Counter(name for group in members.values() for name in group).items():
        if name == UNKNOWN_SOURCE:
            raise UserError(f"“{name}” is not one publisher, so it cannot be compared. Leave it out.")
        if count > 1:
            raise UserError(
                f"“{name}” is on more than one side. The tests need each source in one group only."
            )
    if empty := [name for name, group in members.items() if not group]:
        raise UserError(f"The group “{empty[0]}” has no sources.")
    return members


def _uncertain(name: str, stored: Source) -> bool:
    return stored.measured < stored.enough or name == UNKNOWN_SOURCE


def _row(name: str, stored: Source) -> Row:
    overall: Row = dict.fromkeys(FACTORS)
    recent: Row = dict.fromkeys(FACTORS)
    for factor, running in stored.running.items():
        overall[factor] = _estimate(running.moments, factor) | _spread(quartiles(running.buckets, factor))
        if values := _recent_values(stored, factor):
            cuts = quantiles(values, method="inclusive") if values[1:] else values * 3
            recent[factor] = _estimate(_moments(stored, factor, recent=True), factor) | _spread(cuts)
    return {
        "source": name,
        "articles": stored.articles,
        "duplicates": stored.duplicates,
        "wire_copy": stored.wire_copy,
        "measured": stored.measured,
        "uncertain": _uncertain(name, stored),
        "first_at": iso_time(stored.first),
        "last_at": iso_time(stored.last),
        "sentences": stored.sentences,
        "tagged_share": stored.tagged / stored.sentences if stored.sentences else None,
        "opinion_share": stored.opinions / stored.sentences if stored.sentences else None,
        "bias_classes": {k: {"count": n, "share": n / stored.words} for k, n in stored.classes.items()}
        or None,
        **overall,
        "recent": {
            "articles": len(stored.recent),
            "since": iso_time(stored.recent[0].time) if stored.recent else None,
            **recent,
        },
        "note": CAVEAT,
    }


def _recent_values(stored: Source, factor: Factor) -> list[float]:
    column = FACTORS.index(factor)
    return [value for entry in stored.recent if (value := entry.values[column]) is not None]


def _moments(stored: Source, factor: Factor, *, recent: bool) -> Moments:
    from agents.credibility.inference import moments_of

    if recent:
        return moments_of(_recent_values(stored, factor))
    return stored.running[factor].moments if factor in stored.running else Moments()


def _estimate(moments: Moments, factor: Factor) -> Row:
    from agents.credibility.inference import interval

    least, most = -math.inf if factor == "so_pmi" else 0.0, math.inf if factor in SUMS else 1.0
    bounds = interval(moments)
    return {
        "count": moments.count,
        "mean": moments.mean if moments.count else None,
        "sd": bounds and math.sqrt(moments.variance),
        "low": bounds and max(bounds[0], least),
        "high": bounds and min(bounds[1], most),
    }


def _spread(cuts: Sequence[float]) -> Row:
    return {"median": round(cuts[1], 4), "iqr": round(cuts[2] - cuts[0], 4)}
