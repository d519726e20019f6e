"""Release 0.1.0 kept no history, so its corrections of names are read from the aliases that they left."""

from collections.abc import Iterator

from agents.core.corrections import MergeEntity, SplitEntity
from agents.polarization.tables import ALIASES, ENTITIES, MERGED
from stream.view import View


def name_corrections(view: View) -> Iterator[MergeEntity | SplitEntity]:
    """A later split leaves the same alias, so those are given too."""
    aliases, later = dict(view.rows(ALIASES)), set(view.keys(MERGED))
    entities = view.many(ENTITIES, sorted(set(aliases.values())))
    for alias, entity in aliases.items():
        if alias.startswith("="):
            yield SplitEntity(entity, alias[1:])
        elif (
            alias not in later
            and entity in entities
            and entities[entity].typed
            and alias not in entity.split("-")
        ):
            yield MergeEntity(alias, entity)
