"""The history of corrections, in words, with what undoes each."""

import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from agents.alerts.tables import MUTES
from agents.core import corrections as actions
from agents.core.corrections import Correction
from agents.core.identity import iso_time, stable_id
from agents.core.query import Offset, OptionalLimit
from agents.core.state import State
from agents.core.stories import STORIES
from agents.polarization import queries as graph
from agents.polarization import tables as graph_tables
from agents.stories.history import HISTORY, Recorded, subject_of
from stream.codec import encode


class PastCorrection(Struct):
    id: str
    at: str | None  # None for one that release 0.1.0 applied
    summary: str
    status: Literal["in force", "undone", "replaced", "ended"]
    correction: Correction
    undo: list[Correction]  # the records that take it back; empty if none can


def corrections(state: State, *, limit: OptionalLimit = None, offset: Offset = 0) -> list[PastCorrection]:
    """List your corrections, the latest first."""
    rows = sorted(state.view.rows(HISTORY), key=lambda item: item[1].arrived)[::-1]
    decided, found = set[str | None](), []
    for key, row in (*rows, *_from_the_first_release(state, [row for _, row in rows])):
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
        found.append(listed)
    page = found[offset:][:limit]
    return [structs.replace(listed, summary=_in_words(state, listed.correction)) for listed in page]


def _from_the_first_release(state: State, recorded: list[Recorded]) -> Iterator[tuple[str, Recorded]]:
    """It kept no history, so its corrections are read from what they left in the tables."""
    names, view = graph.resolver(state), state.view
    made = [row.correction for row in recorded]
    hidden = {names.typed(c.entity) for c in made if isinstance(c, actions.HideEntity)}
    rejected = [{names.typed(c.a), names.typed(c.b)} for c in made if isinstance(c, actions.RejectEdge)]
    rules, merged = graph.rules(state), set(view.keys(graph_tables.MERGED))
    found: list[actions.UndoableCorrection] = [actions.HideEntity(e) for e in rules.hidden if e not in hidden]
    found += [
        actions.RejectEdge(*p) for p in map(graph_tables.parts, rules.rejected) if set(p) not in rejected
    ]
    for alias, entity in view.rows(graph_tables.ALIASES):
        if alias.startswith("="):
            found.append(actions.SplitEntity(entity, alias[1:]))
        elif (
            alias not in merged
            and (row := names.entity(entity))
            and row.typed
            and alias not in entity.split("-")
        ):
            found.append(actions.MergeEntity(alias, entity))
    mutes = (mute for _, mute in view.rows(MUTES) if mute.holds_at(time.time()))
    found += [actions.Mute(mute.what, mute.name) for mute in mutes]  # type: ignore[arg-type]
    subjects = set(map(subject_of, made))
    for correction in (each for each in found if subject_of(each) not in subjects):
        key, flag = stable_id(encode(correction))[:8], actions.FLAGS.get(type(correction), "hours")
        undo = structs.replace(correction, undoes=key, **{flag: 0 if flag == "hours" else False})
        yield key, Recorded(correction, 0, [undo])


def _in_words(state: State, correction: Correction) -> str:
    def name(entity: str) -> str:
        row = state.view.get(graph_tables.ENTITIES, entity) or state.view.get(graph_tables.MERGED, entity)
        return (row and (row.typed or row.name)) or entity

    def story(story_id: str) -> str:
        row = state.view.get(STORIES, story_id)
        return f"“{row.title}”" if row and row.title else story_id

    match correction:
        case actions.Forget():
            return "Forgot all of a source's documents" if correction.id is None else "Forgot a document"
        case actions.Move(document=document, story=to):
            return f"Moved {document.id} of {document.source} to {story(to) if to else 'a story of its own'}"
        case actions.Merge():
            return f"Merged the story {correction.story} into {story(correction.into)}"
        case actions.Rename(title=title):
            given = f"the title “{title}”" if title else "its headline back"
            return f"Gave the story {correction.story} {given}"
        case actions.NamePublisher():
            return f"Counted {', '.join(correction.sources)} as the publisher {correction.name}"
        case actions.DescribeSources():
            return f"Loaded a list of sources: {len(correction.sources):,}"
        case actions.Mute(what=what, hours=hours):
            muted = f"the {what} {story(correction.name) if what == 'story' else correction.name}"
            return (
                f"Unmuted {muted}"
                if hours == 0
                else f"Muted {muted}" + (f" for {hours:g} h" if hours else "")
            )
        case actions.MergeEntity(entity=entity, into=into, merged=merged):
            return (
                f"Merged {name(entity)} into {name(into)}"
                if merged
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
            verb, where = (
                "Rejected" if correction.rejected else "Restored",
                f"{document.id} of {document.source}",
            )
            return f"{verb} sentence {correction.sentence} of {where} as evidence on {name(a)} and {name(b)}"
    return type(correction).__name__
