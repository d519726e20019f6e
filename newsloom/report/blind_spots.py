"""Which groups of sources cover a story, and the stories that a group all but ignores."""

from collections import Counter
from typing import Annotated

from msgspec import Struct

from agents.core.identity import iso_time
from agents.core.query import Arg, OptionalLimit
from agents.core.state import State
from agents.core.stories import STORIES, Story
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
    stories = state.view.many(STORIES, ranked(state, since=parse_time(since), min_articles=1))
    covering = {id: _voices(groups, column, story) for id, story in stories.items()}
    sizes = Counter(voice for voices in covering.values() for voice in voices)
    most, found = max(map(len, covering.values()), default=0), list[BlindSpot]()
    names = sorted({group for group, _ in sizes})
    tests = {name: GroupShare(sizes, name, most) for name in names}
    for id, voices in covering.items():
        if stories[id].articles < min_articles:
            continue
        counts, total = Counter(group for group, _ in voices), len(voices)
        for name, test in tests.items():
            expected, chances = test.of(total)
            if counts[name] <= MAX_SHARE * expected and chances[counts[name]] <= MAX_CHANCE:
                story = stories[id]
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


def _voices(groups: SourceGroups, column: str, story: Story) -> set[tuple[str, str]]:
    """Each voice that has a group, after that group."""
    return {
        (group, groups.voice(source, outlet.publisher))
        for source, outlet in story.sources.items()
        if (group := groups.of(source).get(column))
    }


def _story_groups(groups: SourceGroups, column: str, story: Story) -> list[StoryGroup]:
    articles, voices = Counter[str | None](), dict[str | None, set[str]]()
    for source, outlet in story.sources.items():
        articles[group := groups.of(source).get(column)] += outlet.articles
        voices.setdefault(group, set()).add(groups.voice(source, outlet.publisher))
    rows = [StoryGroup(group, count, len(voices[group])) for group, count in articles.items()]
    return sorted(rows, key=lambda row: (not row.group, -row.articles, row.group))
