"""Which groups of sources cover a story, and the stories that a group all but ignores."""

from collections import Counter
from functools import cache, partial
from typing import Annotated

from msgspec import Struct, field

from agents.core.identity import iso_time
from agents.core.query import Arg, OptionalLimit
from agents.core.state import State
from agents.core.stories import STORIES, Outlet, Story
from agents.core.times import Time, parse_time
from agents.stories.queries import ranked
from newsloom.report.groups import SourceGroups

MAX_CHANCE = 0.01
MAX_SHARE = 1 / 3  # of the expected number, above which a group does not ignore a story


class StoryGroup(Struct):
    group: str | None  # None for the sources that have no value in the column
    articles: int
    voices: int


class StoryBreakdown(Struct):
    column: str
    groups: list[StoryGroup]  # the largest first


class BlindSpot(Struct, kw_only=True):
    id: str  # the story's
    title: str
    first_at: str
    last_at: str
    ignored_by: str
    voices: int  # of that group, that covered it
    expected: float  # how many would have, if the group chose its stories as the others do
    chance: float  # of so few, in that case
    covered_by: str  # the group that is furthest above its own expected number
    groups: list[StoryGroup]


def story_breakdowns(state: State, story: Story) -> list[StoryBreakdown]:
    groups = SourceGroups(state)
    return [StoryBreakdown(column, _story_groups(groups, column, story)) for column in groups.columns]


def blind_spots(
    state: State,
    column: Annotated[str, Arg("A column of the source list, such as leaning or country.")],
    *,
    since: Time = None,
    min_articles: Annotated[int, Arg("Only those with this many articles.", least=0)] = 0,
    limit: OptionalLimit = None,
) -> list[BlindSpot]:
    """List the stories that one group of sources covers and another ignores, the clearest first.

    It allows for how many stories each source covers, and counts an owner's sources in a group as one.
    """
    from newsloom.report.group_share import GroupShare

    groups = SourceGroups(state)
    column = groups.column(column)
    stories, voice = state.summaries(STORIES.part(_Sources), _outlets), cache(partial(_voice, groups, column))
    covering = {
        id: set(filter(None, map(voice, stories[id][1])))
        for id in ranked(state, since=parse_time(since), min_articles=1)
        if id in stories
    }
    sizes = Counter(voice for voices in covering.values() for voice in voices)
    most, found = max(map(len, covering.values()), default=0), list[BlindSpot]()
    names = sorted({group for group, _ in sizes})
    tests = {name: GroupShare(sizes, name, most) for name in names}
    # Only a story with this many voices can be a blind spot, so the others are not read.
    enough = {
        n for n in set(map(len, covering.values())) for t in tests.values() if t.of(n)[1][0] <= MAX_CHANCE
    }
    tested = [
        id for id, voices in covering.items() if len(voices) in enough and stories[id][0] >= min_articles
    ]
    for id, story in state.view.many(STORIES, tested).items():
        counts, total = Counter(group for group, _ in covering[id]), len(covering[id])
        for name, test in tests.items():
            expected, chances = test.of(total)
            if counts[name] <= MAX_SHARE * expected and chances[counts[name]] <= MAX_CHANCE:
                spot = BlindSpot(
                    id=id,
                    title=story.title,
                    first_at=iso_time(story.first),
                    last_at=iso_time(story.last),
                    ignored_by=name,
                    voices=counts[name],
                    expected=round(expected, 1),
                    chance=float(f"{chances[counts[name]]:.2g}"),
                    covered_by=max(names, key=lambda other: counts[other] - tests[other].of(total)[0]),
                    groups=_story_groups(groups, column, story),
                )
                found.append(spot)
    return sorted(found, key=lambda spot: (spot.chance, spot.id))[:limit]


class _Sources(Struct, gc=False):
    """Those of a `Story`."""

    articles: int = 0
    sources: dict[str, Outlet] = field(default_factory=dict)


def _outlets(cursor: int, story: _Sources) -> tuple[int, tuple[tuple[str, str], ...]]:
    """Its number of articles, and each source with its publisher."""
    return story.articles, tuple((source, outlet.publisher) for source, outlet in story.sources.items())


def _voice(groups: SourceGroups, column: str, outlet: tuple[str, str]) -> tuple[str, str] | None:
    """A source's group and its voice, if it has a group."""
    return (group, groups.voice(*outlet)) if (group := groups.of(outlet[0]).get(column)) else None


def _story_groups(groups: SourceGroups, column: str, story: Story) -> list[StoryGroup]:
    articles, voices = Counter[str | None](), dict[str | None, set[str]]()
    for source, outlet in story.sources.items():
        articles[group := groups.of(source).get(column)] += outlet.articles
        voices.setdefault(group, set()).add(groups.voice(source, outlet.publisher))
    rows = [StoryGroup(group, count, len(voices[group])) for group, count in articles.items()]
    return sorted(rows, key=lambda row: (not row.group, -row.articles, row.group))
