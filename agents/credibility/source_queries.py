"""Each source's statistics, and comparisons between sources. They describe style, not truth."""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import reduce
from statistics import quantiles
from typing import Annotated

from msgspec import Struct

from agents.core.errors import NotFound
from agents.core.identity import UNKNOWN_SOURCE, iso_time
from agents.core.query import Arg, build
from agents.core.state import State
from agents.credibility.factors import CAVEAT, FACTORS, SUMS, Factor
from agents.credibility.inference import Anova, Contrast, anova, interval, moments_of, scheffe
from agents.credibility.quantiles import quartiles
from agents.credibility.queries import BiasCount
from agents.credibility.tables import SOURCES, JointMoments, Moments, Source
from stream.errors import UserError

Recent = Annotated[bool, Arg("Use only each source's latest articles.")]
MOST_GROUPS = 100


class Estimate(Struct):
    count: int
    mean: float | None
    sd: float | None
    low: float | None  # this and the next bound the mean's 95% confidence interval
    high: float | None


class Distribution(Estimate):
    median: float
    iqr: float


class Distributions(Struct):
    opinion: Distribution | None
    bias: Distribution | None
    separation: Distribution | None
    positivity: Distribution | None
    negativity: Distribution | None
    objectivity: Distribution | None
    tagged: Distribution | None
    bias_share: Distribution | None
    bias_words: Distribution | None
    so_pmi: Distribution | None

    def of(self, factor: Factor) -> Distribution | None:
        found: Distribution | None = getattr(self, factor)
        return found


class RecentStatistics(Distributions):
    articles: int
    since: str | None


class SourceStatistics(Distributions):
    source: str
    articles: int  # in any language, without duplicates
    duplicates: int
    wire_copy: int
    measured: int
    uncertain: bool
    first_at: str
    last_at: str
    sentences: int
    tagged_share: float | None  # this and the next are shares of sentences
    opinion_share: float | None
    bias_classes: dict[str, BiasCount] | None
    recent: RecentStatistics
    note: str


class RankedSource(SourceStatistics):
    rank: int | None


class GroupEstimate(Estimate):
    name: str
    sources: list[str]
    uncertain: bool


class Comparison(Struct):
    factor: Factor
    groups: list[GroupEstimate]  # the highest first, and the uncertain last
    anova: Anova | None
    pairs: list[Contrast]  # Scheffé's test
    correlations: dict[Factor, float | None]  # Pearson's r with each factor
    correlated: int  # the articles that those cover
    note: str


def sources(
    state: State,
    *,
    by: Annotated[Factor, Arg("The factor to rank by.")] = "opinion",
    recent: Recent = False,
    lowest_first: Annotated[bool, Arg("Turn the ranking round.")] = False,
) -> list[RankedSource]:
    """List the sources by how they write, which is style, not truth.

    Those with too few articles have no `rank`, and come last, the busiest first.
    """
    ranked, others = [], []
    for name, stored in state.view.rows(SOURCES):
        row = build(RankedSource, _statistics(name, stored), rank=None)
        found = (row.recent if recent else row).of(by)
        if found and not row.uncertain and found.count >= min(stored.min_articles, len(stored.recent)):
            ranked.append(((found.mean or 0) * (1 if lowest_first else -1), name, row))
        else:
            others.append(row)
    ranked.sort()
    for rank, (_, _, row) in enumerate(ranked, 1):
        row.rank = rank
    others.sort(key=lambda row: (row.source == UNKNOWN_SOURCE, -row.articles, row.source))
    return [row for _, _, row in ranked] + others


def source(state: State, name: str) -> SourceStatistics:
    """Show every statistic of one source. These figures describe writing style, not truth."""
    if row := find_source(state, *resolve_names(state, [name])):
        return row
    raise NotFound(f"source “{name}”", "sources")


def compare_sources(
    state: State,
    groups: dict[str, list[str]] | list[str] | None = None,
    *,
    factors: Sequence[Factor] = FACTORS,
    recent: Recent = False,
) -> list[Comparison]:
    """Test whether sources, or named groups of them, write differently. By default, all that are ranked."""
    from agents.credibility import running

    members = _members(state, groups if isinstance(groups, dict) else {name: [name] for name in groups or ()})
    everyone = [stored for group in members.values() for stored in group.values()]
    if recent:
        joint = reduce(running.with_article, (e.values for s in everyone for e in s.recent), JointMoments())
    else:
        joint = running.pooled_joint(stored.joint for stored in everyone)
    correlations, rows = running.correlations(joint), []
    least = max(stored.min_articles for stored in everyone)
    for factor in dict.fromkeys(factors):
        pooled = {
            name: running.pooled(_moments(stored, factor, recent=recent) for stored in group.values())
            for name, group in members.items()
        }
        pooled = dict(sorted(pooled.items(), key=lambda e: (e[1].count < least, -e[1].mean, e[0])))
        estimates = [
            GroupEstimate(*_estimate(moments, factor), name, list(members[name]), moments.count < least)
            for name, moments in pooled.items()
        ]
        tests = anova(pooled), scheffe(pooled)
        rows.append(Comparison(factor, estimates, *tests, correlations[factor], joint.count, CAVEAT))
    return rows


def find_source(state: State, name: str) -> SourceStatistics | None:
    """The statistics of the source with exactly this name."""
    stored = state.view.get(SOURCES, name)
    return _statistics(name, stored) if stored else None


def resolve_names(state: State, typed: Sequence[str]) -> list[str]:
    """The stored names of sources that a user typed, ignoring case and outer spaces. Raises `UserError`."""
    names = state.view.keys(SOURCES)
    exact, folded = set(names), {name.casefold(): name for name in names}
    found = []
    for name in (name.strip() for name in typed):
        if name not in exact and name.casefold() not in folded:
            close = [folded[match] for match in get_close_matches(name.casefold()[:200], folded, 1)]
            hint = f"Did you mean “{close[0]}”?" if close else "`newsloom sources` lists them."
            raise UserError(f"There is no source “{name}”. {hint}")
        found.append(name if name in exact else folded[name.casefold()])
    return found


def _members(state: State, groups: dict[str, list[str]]) -> dict[str, dict[str, Source]]:
    if not groups:
        certain = [item for item in state.view.rows(SOURCES) if not _uncertain(*item)]
        if len(certain) < 2:
            raise UserError(
                "Fewer than two sources have enough articles. Name the ones to compare all the same."
            )
        certain.sort(key=lambda item: (-item[1].measured, item[0]))
        return {name: {name: stored} for name, stored in certain[:MOST_GROUPS]}
    if not 2 <= len(groups) <= MOST_GROUPS:
        raise UserError(f"Name from 2 to {MOST_GROUPS} sources or groups to compare, not {len(groups)}.")
    members = {name: state.view.many(SOURCES, resolve_names(state, typed)) for name, typed in groups.items()}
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
    return stored.measured < stored.min_articles or name == UNKNOWN_SOURCE


def _statistics(name: str, stored: Source) -> SourceStatistics:
    overall, recent = (dict[str, Distribution | None](dict.fromkeys(FACTORS)) for _ in range(2))
    for factor, running in stored.running.items():
        overall[factor] = _distribution(running.moments, quartiles(running.buckets, factor), factor)
        if values := _recent_values(stored, factor):
            cuts = quantiles(values, method="inclusive") if values[1:] else values * 3
            recent[factor] = _distribution(moments_of(values), cuts, factor)
    since = iso_time(stored.recent[0].time) if stored.recent else None
    return build(
        SourceStatistics,
        stored,
        source=name,
        uncertain=_uncertain(name, stored),
        first_at=iso_time(stored.first),
        last_at=iso_time(stored.last),
        tagged_share=stored.tagged / stored.sentences if stored.sentences else None,
        opinion_share=stored.opinions / stored.sentences if stored.sentences else None,
        bias_classes={key: BiasCount(n, n / stored.words) for key, n in stored.classes.items()} or None,
        recent=RecentStatistics(articles=len(stored.recent), since=since, **recent),
        note=CAVEAT,
        **overall,
    )


def _recent_values(stored: Source, factor: Factor) -> list[float]:
    column = FACTORS.index(factor)
    return [value for entry in stored.recent if (value := entry.values[column]) is not None]


def _moments(stored: Source, factor: Factor, *, recent: bool) -> Moments:
    if recent:
        return moments_of(_recent_values(stored, factor))
    return stored.running[factor].moments if factor in stored.running else Moments()


def _estimate(
    moments: Moments, factor: Factor
) -> tuple[int, float | None, float | None, float | None, float | None]:
    """The fields of an `Estimate`."""
    count, mean = moments.count, moments.mean if moments.count else None
    if not (bounds := interval(moments)):
        return count, mean, None, None, None
    least, most = -math.inf if factor == "so_pmi" else 0.0, math.inf if factor in SUMS else 1.0
    return count, mean, math.sqrt(moments.variance), max(bounds[0], least), min(bounds[1], most)


def _distribution(moments: Moments, cuts: Sequence[float], factor: Factor) -> Distribution:
    return Distribution(*_estimate(moments, factor), round(cuts[1], 4), round(cuts[2] - cuts[0], 4))
