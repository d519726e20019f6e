"""The history of corrections, in words, with what undoes each."""

import time
from collections.abc import Iterator
from functools import cache, partial
from typing import Annotated, Literal

from msgspec import Struct, structs

from agents.alerts.tables import MUTES
from agents.core import corrections as actions
from agents.core.corrections import Correction
from agents.core.identity import iso_time, stable_id
from agents.core.query import Arg, Offset, OptionalLimit
from agents.core.state import DOCUMENTS, State, headline, resolve_story
from agents.core.stories import STORIES
from agents.polarization import queries as graph
from agents.polarization import tables as graph_tables
from agents.polarization.first_release import name_corrections
from agents.stories.history import HISTORY, Recorded, subject_of
from agents.stories.tables import ENTRIES
from stream.codec import encode


class PastCorrection(Struct):
    id: str
    at: str | None  # None for one that release 0.1.0 applied
    summary: str
    status: Literal["in force", "undone", "replaced", "ended"]
    correction: Correction
    undo: list[Correction]  # the records that take it back; empty if none can


def corrections(
    state: State,
    *,
    story: Annotated[str | None, Arg("Only those that changed this story.")] = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[PastCorrection]:
    """List your corrections, the latest first."""
    rows = sorted(state.view.rows(HISTORY), key=lambda item: item[1].arrived)[::-1]
    decided, found = set[str | None](), []
    earlier = () if story else _from_the_first_release(state, [row for _, row in rows])
    survivor = cache(partial(resolve_story, state.view))
    for key, row in (*rows, *earlier):
        correction, subject = row.correction, subject_of(row.correction)
        hours = correction.hours if isinstance(correction, actions.Mute) else None
        listed = PastCorrection(
            key, iso_time(row.arrived) if row.arrived else None, "", "in force", correction, []
        )
        if row.undone:
            listed.status = "undone"
        elif subject and subject in decided:
            listed.status = "replaced"
        elif hours and row.arrived + hours * 3600 < time.time():
            listed.status = "ended"
        else:
            listed.undo = row.undo
        decided.add(None if row.undone else subject)
        if not story or survivor(story) in map(survivor, [*row.stories, *_destination(state, row)]):
            found.append((listed, row))
    return [structs.replace(listed, summary=_in_words(state, row)) for listed, row in found[offset:][:limit]]


def story_after_moves(state: State, id: str) -> str:
    """A story's id or, if a user has moved its last document away, that of the story it is in now."""
    if state.view.get(STORIES, resolve_story(state.view, id)):
        return id
    for row in sorted((row for _, row in state.view.rows(HISTORY)), key=lambda row: -row.arrived):
        if isinstance(move := row.correction, actions.Move):
            own = not move.story and id == stable_id("moved", move.document.key)
            if (own or id in (*row.stories, move.story)) and (
                entry := state.view.get(ENTRIES, move.document.key)
            ):
                return entry.story
    return id


def _destination(state: State, row: Recorded) -> list[str]:
    """The story that a move went to, if it was one."""
    if not isinstance(move := row.correction, actions.Move):
        return []
    entry = None if move.story else state.view.get(ENTRIES, move.document.key)
    return list(filter(None, [move.story, entry.story if entry else None]))


def _from_the_first_release(state: State, recorded: list[Recorded]) -> Iterator[tuple[str, Recorded]]:
    """It kept no history, so its corrections are read from what they left in the tables."""
    names, view = graph.resolver(state), state.view
    made = [row.correction for row in recorded]
    hidden = {names.typed(c.entity) for c in made if isinstance(c, actions.HideEntity)}
    rejected = [{names.typed(c.a), names.typed(c.b)} for c in made if isinstance(c, actions.RejectEdge)]
    rules = graph.rules(state)
    found: list[actions.UndoableCorrection] = [actions.HideEntity(e) for e in rules.hidden if e not in hidden]
    found += [
        actions.RejectEdge(*p) for p in map(graph_tables.parts, rules.rejected) if set(p) not in rejected
    ]
    found += name_corrections(view)
    mutes = (mute for _, mute in view.rows(MUTES) if mute.holds_at(time.time()))
    found += [actions.Mute(mute.what, mute.name) for mute in mutes]  # type: ignore[arg-type]
    subjects = set(map(subject_of, made))
    for correction in (each for each in found if subject_of(each) not in subjects):
        key, flag = stable_id(encode(correction))[:8], actions.FLAGS.get(type(correction), "hours")
        undo = structs.replace(correction, undoes=key, **{flag: 0 if flag == "hours" else False})
        yield key, Recorded(correction, 0, [undo])


def _in_words(state: State, recorded: Recorded) -> str:
    def name(entity: str) -> str:
        row = state.view.get(graph_tables.ENTITIES, entity) or state.view.get(graph_tables.MERGED, entity)
        return (row and (row.typed or row.name)) or entity

    def story(story_id: str) -> str:
        row = state.view.get(STORIES, resolve_story(state.view, story_id))
        return f"“{row.title}”" if row and row.title else "a story that has gone"

    def titled(key: str) -> str:
        row = state.view.get(DOCUMENTS, key)
        return f"“{headline(row.document)}”" if row else "a document"

    def merged(into: str) -> str:
        keys = (key for key in state.latest_keys(into) if stable_id(key) == recorded.headline)
        return f"“{recorded.name}”" if recorded.name else next(map(titled, keys), "another story")

    match correction := recorded.correction:
        case actions.Forget():
            return "Forgot all of a source's documents" if correction.id is None else "Forgot a document"
        case actions.Move(document=document, story=to):
            where = story(to) if to else "a story of its own"
            return f"Moved {titled(document.key)} ({document.source}) to {where}"
        case actions.Merge():
            return f"Merged {merged(correction.into)} into {story(correction.into)}"
        case actions.Rename(title=title):
            return (
                f"Renamed a story “{title}”" if title else f"Gave {story(correction.story)} its headline back"
            )
        case actions.NamePublisher():
            return f"Counted {', '.join(correction.sources)} as the publisher {correction.name}"
        case actions.DescribeSources():
            return f"Loaded a list of sources: {len(correction.sources):,}"
        case actions.Mute(what=what, hours=hours):
            muted = story(correction.name) if what == "story" else f"the {what} {correction.name}"
            return (
                f"Unmuted {muted}"
                if hours == 0
                else f"Muted {muted}" + (f" for {hours:g} h" if hours else "")
            )
        case actions.MergeEntity(entity=entity, into=into, merged=joined):
            return (
                f"Merged {name(entity)} into {name(into)}"
                if joined
                else f"Parted {name(entity)} from {name(into)}"
            )
        case actions.SplitEntity(split=split):
            return (
                f"Made “{correction.name}” an entity of its own"
                if split
                else f"Linked “{correction.name}” again"
            )
        case actions.HideEntity():
            return f"{'Hid' if correction.hidden else 'Showed'} {name(correction.entity)}"
        case actions.RenameEntity(entity=entity, name=new):
            return f"Renamed {name(entity)} to {new}" if new else f"Let the news name {name(entity)}"
        case actions.SetEntityType():
            return f"Set the type of {name(correction.entity)} to {correction.type or 'what the news says'}"
        case actions.ListActors():
            return (
                f"{'Loaded' if correction.listed else 'Dropped'} a list of actors: {len(correction.actors):,}"
            )
        case actions.RejectEdge(a=a, b=b, rejected=rejected):
            return f"{'Rejected' if rejected else 'Restored'} the edge between {name(a)} and {name(b)}"
        case actions.RejectEvidence(a=a, b=b, document=document):
            verb = "Rejected" if correction.rejected else "Restored"
            return f"{verb} a sentence of {titled(document.key)} as evidence on {name(a)} and {name(b)}"
    return type(correction).__name__
