"""Where the rows of novelty go when the partitions are raised: each to the partition of its scope."""

from typing import Any

from agents.core.conflicts import SENTENCE_CONFLICTS
from agents.core.placement import by_key
from agents.core.stories import PAGES, STORIES
from agents.core.tables import Table
from agents.novelty import tables
from agents.novelty.tables import scope_label, story_scope
from stream.placement import Keys, Placement
from stream.view import View


def placements(view: View) -> list[Placement]:
    by_scope: list[Table[Any]] = [tables.STORIES, tables.WATCHES, tables.ADAPTERS]
    # A label is a hash, so its scope is found among all that there are.
    stories = {*view.keys(STORIES), *view.keys(PAGES)}  # a story's documents may outlive it
    scopes = [*map(story_scope, stories), *(scope for table in by_scope for scope in view.keys(table))]
    labelled = {scope_label(scope): scope for scope in scopes}

    def scope_of(key: str, _: object) -> Keys:
        return labelled.get(tables.split_key(key)[0], [])

    return [
        Placement(SENTENCE_CONFLICTS, lambda story, _: story_scope(story)),
        *by_key(*by_scope),
        *(Placement(table, scope_of) for table in tables.ALL if table not in by_scope),
    ]
