"""A story's summary: its main developments, and then the sentences that add most to them.

No line gives a figure that the story's current facts have overtaken.
"""

from collections.abc import Mapping
from typing import cast

from agents.core.query import build
from agents.core.state import State
from agents.developments.outlines import Outline, outlines
from agents.developments.tables import DevelopmentRow
from agents.facts.overtaken import gives_current, is_overtaken, replacement
from agents.facts.queries import story_series
from agents.facts.series import Series
from agents.novelty import queries as novelty
from agents.novelty.analysis import NoveltyConfig
from agents.novelty.tables import Line

LATEST_REPORTS = 30  # of a development, whose leads are read


def summaries(
    state: State, outlined: Mapping[str, Outline], facts: Mapping[str, list[Series]]
) -> dict[str, list[novelty.SummaryLine]]:
    main = {story: [_main(row, story) for row in outline.main] for story, outline in outlined.items()}
    size = cast(NoveltyConfig, state.settings).summary_sentences
    return novelty.summaries(
        state, main, size, lambda story, lines: _updated(lines, [facts[story]] * len(lines))
    )


def summary(state: State, story: str) -> list[novelty.SummaryLine]:
    return summaries(state, outlines(state, [story]), story_series(state, [story]))[story]


def watch_summary(state: State, lines: list[Line]) -> list[novelty.SummaryLine]:
    """A watch follows many stories, so each line is held against the facts of its own."""
    stories = {key: row.story for key, row in state.documents(line.document.key for line in lines).items()}
    facts = story_series(state, list(dict.fromkeys(stories.values())))
    own = [facts.get(stories.get(line.document.key, ""), []) for line in lines]
    return novelty.summary_of([new for _, new in _updated(lines, own)])


def _updated(lines: list[Line], facts: list[list[Series]]) -> novelty.Updated:
    """A line with an overtaken figure gives way to the current one, or goes if the summary has that already.

    `facts` has those of each line's story.
    """
    stale = [
        [s for s in own if is_overtaken(x.text, x.figures, s)] for x, own in zip(lines, facts, strict=True)
    ]
    shown = [line for line, series in zip(lines, stale, strict=True) if not series]
    updated = []
    for line, overtaken, own in zip(lines, stale, facts, strict=True):
        lacking = (s for s in overtaken if not any(gives_current(x.text, x.figures, s) for x in shown))
        reports = (report for series in lacking if (report := replacement(series, own)))
        if not overtaken:
            updated.append((line, line))
        elif report := next((r for r in reports if all(r.text != x.text for x in shown)), None):
            shown.append(build(Line, report, stems="", quality=0, importance=0, voices=[report.voice]))
            updated.append((line, shown[-1]))
    return updated


def _main(row: DevelopmentRow, story: str) -> novelty.MainDevelopment:
    reports = [report.document for report in row.reports if report.story == story and not report.duplicate]
    return novelty.MainDevelopment(row.id, reports[-LATEST_REPORTS:], row.voices)
