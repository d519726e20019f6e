"""A story's summary: its main developments, and then the sentences that add most to them."""

from collections.abc import Mapping
from typing import cast

from agents.core.state import State
from agents.developments.outlines import Outline, outlines
from agents.developments.tables import DevelopmentRow
from agents.novelty import queries as novelty
from agents.novelty.analysis import NoveltyConfig

LATEST_REPORTS = 30  # of a development, whose leads are read


def summaries(state: State, outlined: Mapping[str, Outline]) -> dict[str, list[novelty.SummaryLine]]:
    main = {story: [_main(row, story) for row in outline.main] for story, outline in outlined.items()}
    return novelty.summaries(state, main, cast(NoveltyConfig, state.settings).summary_sentences)


def summary(state: State, story: str) -> list[novelty.SummaryLine]:
    return summaries(state, outlines(state, [story]))[story]


def _main(row: DevelopmentRow, story: str) -> novelty.MainDevelopment:
    reports = [report.document for report in row.reports if report.story == story and not report.duplicate]
    return novelty.MainDevelopment(row.id, reports[-LATEST_REPORTS:], row.voices)
