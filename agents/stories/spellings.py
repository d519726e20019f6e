"""Learns how other languages spell a name, from articles that share a story with English ones."""

from collections.abc import Callable

from msgspec.structs import replace

from agents.core.documents import Document
from agents.core.stories import Story
from agents.core.tables import Table
from agents.core.watches import TITLE
from agents.text.query.actors import ACTORS, Actor, actors_of, name_id, short_id
from agents.text.sounds import sounds_like
from stream.agent import Context

MAX_SPELLINGS = 100_000
MAX_ACTORS = 100  # mentions of an article that are compared with its story's names
# The ids of a name in English, under the id of another language's spelling.
SPELLINGS: Table[list[int]] = Table("stories.spellings", list[int])


class Spellings:
    def __init__(self, context: Context, on_change: Callable[[str], None]) -> None:
        self.rows = context.table(SPELLINGS, MAX_SPELLINGS, lambda key, _: on_change(key))
        self._on_change = on_change

    def linked(self, document: Document, story: Story | None) -> Document:
        """The document, with the English name of each actor whom its story or an earlier one has shown."""
        if document.lang == "en":
            return document
        headlines = story.headlines if story and document.kind == "article" else []
        names = list(dict.fromkeys(name for each in headlines if each.lang == "en" for name in each.names))
        actors = actors_of(document)
        found = [self._learn(actor, _written(document, actor), names) for actor in actors[:MAX_ACTORS]]
        linked = []
        for at, actor in enumerate(actors):
            known = (same for id in actor.ids for same in self.rows.get(str(id), ()))
            ids = [*actor.ids, *known, *(found[at] if at < MAX_ACTORS else ())]
            linked.append(replace(actor, ids=list(dict.fromkeys(ids))))
        return replace(document, features=document.features | ACTORS.pack(linked))

    def _learn(self, actor: Actor, written: str, names: list[str]) -> list[int]:
        """The ids of the story's name that this is. Who bears a bare surname holds only for this story."""
        if not (words := written.split()):
            return []
        alike = [name for name in names if sounds_like(words[-1], name.split()[-1])]
        whole = [name for name in alike if sounds_like(written, name)]
        if len({name_id(name.split()[-1]) for name in alike}) != 1:
            return []
        surname = name_id(alike[0].split()[-1])
        self._save(name_id(words[-1]), [surname, short_id(surname)], actor)
        if whole:
            self._save(name_id(written), [name_id(whole[0])], actor)
        bearers = whole or [name for name in alike if len(words) == 1 and " " in name]
        return [surname, *([name_id(bearers[0])] if len(bearers) == 1 else [])]

    def _save(self, spelling: int, english: list[int], actor: Actor) -> None:
        if english[0] not in actor.ids and self.rows.get(key := str(spelling)) != english:
            self.rows[key] = english
            self._on_change(key)


def _written(document: Document, actor: Actor) -> str:
    mention = actor.mentions[0]
    sentence = document.with_title[0] if mention.sentence == TITLE else document.sentences[mention.sentence]
    return sentence.text[mention.start : mention.end].replace("・", " ")
