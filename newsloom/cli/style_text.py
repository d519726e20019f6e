"""Formats sources' statistics and comparisons for the terminal."""

from rich.console import RenderableType

from agents.credibility.factors import CAVEAT, FACTORS, SUMS, Factor
from agents.credibility.inference import Contrast
from agents.credibility.source_queries import (
    Comparison,
    Distributions,
    Estimate,
    RankedSource,
    SourceStatistics,
)
from newsloom.cli.terminal import plain, table
from newsloom.queries.documents import Document

LISTED_PAIRS = 15
_HEADINGS = ("opin", "bias", "sepa", "pos", "neg", "obj", "tag", "share", "words", "pmi")


def source_table(
    rows: list[RankedSource], by: Factor = "opinion", *, recent: bool = False, limit: int | None = None
) -> RenderableType:
    others = [factor for factor in FACTORS[:3] if factor != by][:2]
    cells = []
    for row in rows[:limit]:
        figures = row.recent if recent else row
        main = figures.of(by)
        cells.append(
            (
                row.rank,
                row.source,
                row.articles,
                main.count if main else 0,
                _figure(main.mean if main else None, by),
                _interval(main, by),
                _figure(main.median if main else None, by),
                *(other and other.mean for other in map(figures.of, others)),
                plain(_standing(row), "yellow"),
            )
        )
    columns = ("#", "Source", "Articles", "Measured", by, "95% interval", "Median", *others, "")
    more = f"The first {len(cells)} of {len(rows):,}: see --limit. " if len(cells) < len(rows) else ""
    return table(columns, cells, "Latest articles only" if recent else None, more + CAVEAT)


def source_sections(row: SourceStatistics) -> list[RenderableType]:
    lines = [
        f"Articles {row.articles:,} from {row.first_at[:10]} to {row.last_at[:10]}: "
        f"measured {row.measured:,}, agency copy {row.wire_copy:,}. Duplicates {row.duplicates:,}."
    ]
    heading = plain(row.source, "bold") + plain(f"  {_standing(row)}", "not bold yellow")
    if not row.measured:
        return [heading, f"{lines[0]}\nOnly a source's own articles in English are measured."]
    classes = ", ".join(f"{name} {found.share:.1%}" for name, found in (row.bias_classes or {}).items())
    lines += [
        f"Sentences {row.sentences:,}: opinion {row.opinion_share:.0%}, tagged {row.tagged_share:.0%}.",
        f"Bias words by class: {classes}.",
    ]
    latest = f"The latest {row.recent.articles:,} articles"
    return [heading, "\n".join(lines), _summaries(row, "All time"), _summaries(row.recent, latest), CAVEAT]


def article_sections(row: Document) -> list[RenderableType]:
    heading = plain(row.title or row.id, "bold")
    if not (style := row.style):
        return [heading, "It has no scores. Only English text is measured."]
    figures = {f: getattr(style if hasattr(style, f) else row, f) for f in FACTORS}
    factors = ", ".join(f"{f} {_figure(figures[f], f)}" for f in FACTORS if figures[f] is not None)
    cells = []
    for sentence in row.sentences:
        text, own = plain(sentence.text.replace("\n", " ")), sentence.style
        for mark in own.marks if own else ():
            text.stylize("bold yellow" if "loaded" in mark.classes else "underline", mark.start, mark.end)
        cells.append((own and own.kind, sentence.opinion, sentence.bias, text))
    note = f"Bias words are underlined, and loaded words are bold. {CAVEAT}"
    return [heading, factors, table(("Written as", "Opinion", "Bias", "Sentence"), cells, note=note)]


def comparison_sections(rows: list[Comparison], chosen: Comparison) -> list[RenderableType]:
    factor = chosen.factor
    groups = [
        (
            group.name,
            group.count,
            *(_figure(value, factor) for value in (group.mean, group.sd)),
            _interval(group, factor),
            plain("uncertain" if group.uncertain else "", "yellow"),
        )
        for group in chosen.groups
    ]
    correlations = [(row.factor, *row.correlations.values()) for row in rows]
    return [
        table(("Sources", "Articles", "Mean", "SD", "95% interval", ""), groups, f"Means of {factor}"),
        *_pairs(chosen),
        table(
            ("Factor", "F", "df", "p", "η²", "ω²"), map(_anova, rows), "ANOVA, with the article as the unit"
        ),
        table(("", *_HEADINGS), correlations, f"Correlations over {chosen.correlated:,} articles"),
        CAVEAT,
    ]


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _standing(row: SourceStatistics) -> str:
    if not row.measured:
        return "not measured"
    return "uncertain" if row.uncertain else ""


def _summaries(figures: Distributions, title: str) -> RenderableType:
    cells = [
        (
            factor,
            summary.count,
            *(_figure(value, factor) for value in (summary.mean, summary.sd, summary.median, summary.iqr)),
            _interval(summary, factor),
        )
        for factor in FACTORS
        if (summary := figures.of(factor))
    ]
    return table(("Factor", "Articles", "Mean", "SD", "Median", "IQR", "95% interval"), cells, title)


def _pairs(row: Comparison) -> list[RenderableType]:
    pairs, factor = sorted(row.pairs, key=lambda pair: -pair.f), row.factor
    if not pairs:
        return [f"There are too few measured articles, or too little variation, to test {factor}."]
    cells = [
        (p.a, p.b, _figure(p.difference, factor), _interval(p, factor), p.d, p.f, p_text(p.p))
        for p in pairs[:LISTED_PAIRS]
    ]
    note = f"Pairs that differ at 5%: {sum(pair.p < 0.05 for pair in pairs):,} of {len(pairs):,}."
    note += f" These are the {LISTED_PAIRS} clearest; --json has all." if pairs[LISTED_PAIRS:] else ""
    return [
        table(("A", "B", "A − B", "95% interval", "d", "F", "p"), cells, f"Scheffé tests of {factor}", note)
    ]


def _anova(row: Comparison) -> tuple[object, ...]:
    if not (test := row.anova):
        return row.factor, *[None] * 5
    degrees = f"{test.df_between}, {test.df_within}"
    return row.factor, test.f, degrees, p_text(test.p), test.eta_squared, test.omega_squared


def _figure(value: float | None, factor: Factor) -> str | None:
    return None if value is None else f"{value:.1f}" if factor in SUMS else f"{value:.3f}"


def _interval(summary: Estimate | Contrast | None, factor: Factor) -> str | None:
    if not summary or summary.low is None:
        return None
    return f"{_figure(summary.low, factor)}\xa0to\xa0{_figure(summary.high, factor)}"  # no-break spaces
