"""Overruling the service. Each command sends a correction, and waits until it applies."""

import difflib
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agents.records import corrections
from agents.records.identity import DocRef, iso_time
from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from newsloom.cli.times import parse_span
from stream.errors import UserError

if TYPE_CHECKING:
    from stream.view import View

commands = typer.Typer()
correct = typer.Typer(help="Correct stories, entities, edges and publishers.", no_args_is_help=True)
commands.add_typer(correct, name="correct")

Mutable = StrEnum("Mutable", "story source entity")
Source = Annotated[str, typer.Option(metavar="NAME")]
Undo = Annotated[bool, typer.Option("--undo", help="Take the correction back.")]


@correct.command()
def move(
    source: Source,
    id: Annotated[str, typer.Option("--id", metavar="ID")],
    to: Annotated[str | None, typer.Option(metavar="STORY", show_default="a new story")] = None,
) -> None:
    """Move an article or tweet to another story, or to a new one."""
    document = DocRef(source, id)

    def build(view: "View") -> corrections.Move:
        _story_of(view, document)
        return corrections.Move(document=document, story=to and _story(view, to))

    _apply(build, lambda view: f"It is now in story {_story_of(view, document)}.")


@correct.command()
def merge(story: str, into: str) -> None:
    """Merge STORY into INTO. The old id goes on leading to it."""
    _apply(lambda view: corrections.Merge(story=_story(view, story), into=_story(view, into)))


@correct.command()
def rename(story: str, title: str) -> None:
    """Give a story a title. An empty one brings back its headline."""
    _apply(lambda view: corrections.Rename(story=_story(view, story), title=title))


@correct.command()
def merge_entity(entity: str, into: str) -> None:
    """Say that ENTITY is INTO. It may be an alias that has not been seen yet."""
    _apply_to_entities(corrections.MergeEntity(entity=entity, into=into), into)


@correct.command()
def split_entity(entity: str, name: str) -> None:
    """Say that NAME is not ENTITY."""
    _apply_to_entities(corrections.SplitEntity(entity=entity, name=name), entity)


@correct.command()
def hide_entity(entity: str, undo: Undo = False) -> None:
    """Keep an entity out of the graph."""
    _apply_to_entities(corrections.HideEntity(entity=entity, hidden=not undo), entity)


@correct.command()
def reject_edge(a: str, b: str, undo: Undo = False) -> None:
    """Keep the edge between two entities out of the graph."""
    _apply_to_entities(corrections.RejectEdge(a=a, b=b, rejected=not undo), a, b)


@correct.command()
def publisher(name: str, sources: list[str]) -> None:
    """Count several sources as one voice."""
    _apply(lambda _: corrections.NamePublisher(name=name, sources=tuple(sources)))


@commands.command()
def mute(
    what: Annotated[Mutable, typer.Argument(case_sensitive=False)],
    name: Annotated[str, typer.Argument(help="A story's id, or a source's or entity's name.")],
    span: Annotated[str | None, typer.Option("--for", metavar="SPAN", show_default="good")] = None,
) -> None:
    """Stop the alerts of a story, source or entity. Its state goes on updating."""
    _mute(what, name, None if span is None else parse_span(span) / 3600)


@commands.command()
def unmute(what: Annotated[Mutable, typer.Argument(case_sensitive=False)], name: str) -> None:
    """Lift a mute."""
    _mute(what, name, 0)


@commands.command()
def mutes(as_json: JsonOption = False) -> None:
    """List what is muted."""
    from agents.alerts.tables import MUTES
    from newsloom.connection import connect

    with connect() as engine:
        held = [muted for _, muted in engine.view.rows(MUTES) if muted.holds_at(time.time())]
    rows = [{"what": m.what, "name": m.name, "until": m.until and iso_time(m.until)} for m in held]
    if as_json:
        print_json(rows)
    elif rows:
        show(table(["What", "Name", "Until"], [list(row.values()) for row in rows]))
    else:
        say("Nothing is muted.")


@commands.command()
def forget(
    source: Source,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", show_default="all it has sent")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Remove a document, or all of a source's, with their reprints. This cannot be undone."""
    from agents.depth.agent import REFERENCE_SOURCE
    from agents.stories.tables import DOCUMENTS
    from newsloom.connection import apply, connect
    from newsloom.search.hits import index_path
    from newsloom.search.index import SearchIndex
    from newsloom.settings import load_settings
    from newsloom.views.depth import count_references

    what, settings = corrections.Forget(source=source, id=id), load_settings()
    with connect(settings) as engine:
        retained = [DocRef.from_key(key) for key in engine.view.keys(DOCUMENTS)]
        count = sum(map(what.covers, retained))
        references = count_references(engine.view, id) if source == REFERENCE_SOURCE else 0
        if id is None and not yes and sys.stdin.isatty():
            question = f"Forget this source's {count + references:,} documents, and others' copies of them?"
            typer.confirm(question, abort=True, err=True)
        apply(engine, [what])
        if index_path(settings).exists():
            with closing(SearchIndex(engine, index_path(settings))) as index:
                index.refresh()
    if source == REFERENCE_SOURCE and not count:
        say(f"References forgotten: {references:,}.")
        return
    say(f"Retained documents forgotten: {count + references:,}.")
    sources = {document.source.casefold(): document.source for document in retained}
    if source not in sources.values() and (close := difflib.get_close_matches(source.casefold(), sources, 1)):
        raise UserError(f"No retained document has the source {source}. Did you mean {sources[close[0]]}?")


def _mute(what: Any, name: str, hours: float | None) -> None:
    def build(view: "View") -> corrections.Mute:
        from newsloom.views.camps import entity

        if what == "story":
            return corrections.Mute(what=what, name=_story(view, name), hours=hours)
        full = name
        if what == "entity":
            with suppress(UserError):  # one that is not in the graph yet is muted by the name given
                full = entity(view, name)["name"]
        return corrections.Mute(what=what, name=full, hours=hours)

    _apply(build)


def _apply_to_entities(correction: corrections.Correction, *names: str) -> None:
    """A name that the graph lacks may be yet to come, or mistyped: it is sent, and the user is told."""

    def build(view: "View") -> corrections.Correction:
        from newsloom.views.camps import no_such_entity
        from newsloom.views.polarization import directory

        for name in names:
            if directory(view).typed(name) is None:
                say(f"{no_such_entity(view, name)} The correction takes the name as you typed it.")
        return correction

    _apply(build)


def _apply(
    build: Callable[["View"], corrections.Correction], outcome: Callable[["View"], str] = lambda _: "Done."
) -> None:
    from newsloom.connection import apply, connect

    with connect() as engine:
        apply(engine, [build(engine.view)])
        say(outcome(engine.view))


def _story(view: "View", story_id: str) -> str:
    from newsloom.views import stories

    if not (story := stories.story(view, story_id)):
        raise UserError(f"There is no story {story_id}. See `newsloom stories`.")
    return str(story["id"])


def _story_of(view: "View", document: DocRef) -> str:
    from agents.stories.tables import DOCUMENTS

    if not (row := view.get(DOCUMENTS, document.key)):
        raise UserError(f"{document.source} has no retained document {document.id}. See `newsloom search`.")
    return row.story
