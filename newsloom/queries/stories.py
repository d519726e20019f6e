"""Stories with every analysis's fields."""

from typing import Annotated

from msgspec import UNSET, UnsetType

from agents.chains import queries as chains
from agents.core.query import Arg, Offset, OptionalLimit, build
from agents.core.state import Matching, State, StoryId
from agents.core.times import Time, parse_time
from agents.credibility import queries as credibility
from agents.depth import queries as depth
from agents.developments.outlines import outlines
from agents.developments.queries import Development, developments
from agents.disputes.queries import Dispute, disputes, story_disputes
from agents.facts.queries import Fact, fact_of, story_series
from agents.novelty import queries as novelty
from agents.opinion import queries as opinion
from agents.polarization.detail_queries import graph_story
from agents.polarization.results import StoryCamps
from agents.stories.queries import Order, StoryArticle, StoryInfo, info, infos, latest_articles, ranked
from agents.stories.tables import ENTRIES
from newsloom.queries.corrections import PastCorrection, corrections, story_after_moves
from newsloom.queries.summaries import summaries, summary
from newsloom.queries.timelines import TimelineDay, timelines
from newsloom.report.blind_spots import StoryBreakdown, story_breakdowns


class Story(StoryInfo):
    summary: list[novelty.SummaryLine]
    facts: list[Fact]
    disputes: list[Dispute]
    coherence: float | None  # this and the next two are None below two articles
    minedge: float | None
    dispersion: float | None
    timeline: list[TimelineDay]
    style: credibility.StoryStyle | None
    sentiment: opinion.StorySentiment | None


class StoryDetails(Story):
    developments: list[Development]  # the ten most important
    publisher_corrections: list[Dispute]
    corrections: list[PastCorrection]  # the latest ten of yours that changed it
    chain: chains.Chain | None
    coherence_history: list[chains.CoherencePoint]
    camps: StoryCamps
    findings: list[depth.Finding]
    breakdowns: list[StoryBreakdown]  # by each column of the source list
    latest_articles: list[StoryArticle] | UnsetType = UNSET
    since: novelty.Changes | UnsetType = UNSET


class BriefStory(StoryInfo):
    since: novelty.Changes | UnsetType = UNSET


def stories(
    state: State,
    *,
    order: Annotated[Order, Arg("The latest document, or the most articles, first.")] = "activity",
    since: Time = None,
    min_articles: Annotated[int, Arg("Only those with this many articles.", least=0)] = 0,
    matching: Matching = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[Story]:
    """List the stories, or only those active since a time."""
    ids = ranked(state, order, parse_time(since), min_articles)
    if matching:
        found = {entry.story for entry in state.view.many(ENTRIES, state.matching(matching)).values()}
        ids = [id for id in ids if id in found]
    return _join(state, infos(state, ids[offset:][:limit]), detailed=False)


def story(
    state: State,
    id: StoryId,
    *,
    since: Time = None,
    articles: Annotated[int | None, Arg("How many of its latest articles to list.", least=0)] = 15,
) -> StoryDetails:
    """Show all that is known of one story. `since` adds what has changed."""
    brief = brief_story(state, id, since=since)
    return build(
        StoryDetails,
        _join(state, [brief], detailed=True)[0],
        developments=developments(state, story=brief.id, limit=10),
        publisher_corrections=disputes(state, brief.id, case="correction"),
        corrections=corrections(state, story=brief.id, limit=10),
        chain=chains.latest_chain(state, brief.id),
        coherence_history=chains.coherence_history(state, brief.id),
        camps=graph_story(state, brief.id),
        findings=depth.findings(state, story=brief.id),
        breakdowns=story_breakdowns(state, state.story(brief.id)),
        latest_articles=UNSET if articles is None else latest_articles(state, brief.id, articles),
        since=brief.since,
    )


def brief_story(state: State, id: StoryId, *, since: Time = None) -> BriefStory:
    """Show only a story's title, times and counts. `since` adds what has changed."""
    start, row = parse_time(since), state.story(story_after_moves(state, id))
    changes = UNSET if start is None else novelty.story_changes(state, row.id, start, summary(state, row.id))
    return build(BriefStory, info(row, state.settings), since=changes)


def _join(state: State, rows: list[StoryInfo], *, detailed: bool) -> list[Story]:
    ids = [row.id for row in rows]
    outlined, measures = outlines(state, ids), chains.measures(state, ids)
    series, disputed = story_series(state, ids), story_disputes(state, ids)
    lines, days = summaries(state, outlined, series), timelines(state, outlined)
    moods = opinion.story_sentiments(state, ids, detailed=detailed)
    return [
        build(
            Story,
            row,
            summary=lines[row.id],
            facts=[fact_of(each) for each in series[row.id]],
            disputes=disputed[row.id],
            **{n: getattr(measures.get(row.id), n, None) for n in ("coherence", "minedge", "dispersion")},
            timeline=days[row.id],
            style=credibility.story_style(state, row.id, detailed=detailed),
            sentiment=moods.get(row.id),
        )
        for row in rows
    ]
