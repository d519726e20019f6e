"""The methods of a client that correct the graph, and that list and undo corrections of any kind."""

from os import PathLike
from typing import Annotated

from agents.core import corrections as actions
from agents.core.errors import NotFound
from agents.core.identity import DocRef
from agents.core.query import Arg
from agents.polarization import queries as graph
from agents.polarization.detail_queries import EntityName
from newsloom.client.base import checked, query
from newsloom.client.writing import WritingClient
from newsloom.queries.corrections import corrections
from newsloom.queries.forgetting import preview_forget
from newsloom.queries.labels import labels
from newsloom.readers.files import Upload
from stream.codec import encode
from stream.errors import UserError

Undo = Annotated[bool, Arg("Take the correction back.")]
ActorList = Annotated[str | PathLike[str] | Upload, Arg("A CSV, .xlsx or .ods file.", parsed=True)]
_BYTES_IN_A_RECORD = 200_000


class CorrectingClient(WritingClient):
    corrections = query(corrections)
    labels = query(labels)
    preview_forget = query(preview_forget)

    @checked
    def undo(self, id: Annotated[str, Arg("A correction's id, as listed.")]) -> str:
        """Take a correction back. Gives its summary."""
        if not (found := next((each for each in self.corrections() if each.id == id), None)):
            raise NotFound(f"correction “{id}”", "corrections")
        if not found.undo:
            reason = (
                "that cannot be undone" if found.status == "in force" else f"it is already {found.status}"
            )
            raise UserError(f"{found.summary}: {reason}.")
        self.correct(*found.undo)
        return found.summary

    @checked
    def merge_entity(self, entity: str, into: str, *, undo: Undo = False) -> None:
        """Say that one entity is another. The first may be an alias that has not been seen yet."""
        self._correct_graph(actions.MergeEntity(entity, into, merged=not undo), into)

    @checked
    def split_entity(self, entity: str, name: str, *, undo: Undo = False) -> None:
        """Say that a name does not belong to an entity."""
        self._correct_graph(actions.SplitEntity(entity, name, split=not undo), entity)

    @checked
    def hide_entity(self, entity: str, *, undo: Undo = False) -> None:
        """Keep an entity out of the graph."""
        self._correct_graph(actions.HideEntity(entity, hidden=not undo), entity)

    @checked
    def rename_entity(self, entity: EntityName, name: str) -> None:
        """Give an entity a name. An empty one leaves that to the news again."""
        self._correct_graph(actions.RenameEntity(entity, name), entity)

    @checked
    def set_entity_type(
        self, entity: EntityName, type: Annotated[str, Arg("Such as person, organization or place.")]
    ) -> None:
        """Give an entity a type. An empty one leaves that to the news again."""
        self._correct_graph(actions.SetEntityType(entity, type), entity)

    @checked
    def reject_edge(self, a: str, b: str, *, undo: Undo = False) -> None:
        """Keep the edge between two entities out of the graph."""
        self._correct_graph(actions.RejectEdge(a, b, rejected=not undo), a, b)

    @checked
    def reject_evidence(
        self,
        a: EntityName,
        b: EntityName,
        *,
        source: str,
        id: str,
        sentence: Annotated[int, Arg("Its index, as the edge shows it. The headline is -1.", least=-1)],
        undo: Undo = False,
    ) -> None:
        """Stop counting one sentence as evidence on two entities."""
        self.correct(actions.RejectEvidence(a, b, DocRef(source, id), sentence, rejected=not undo))

    @checked
    def load_actors(self, file: ActorList) -> int:
        """Load a spreadsheet with the columns `name`, `type` and `aliases`. Gives the number of actors."""
        from newsloom.readers.actor_list import read_actors

        actors, batches, size = read_actors(file), list[list[actions.ListedActor]](), _BYTES_IN_A_RECORD
        for actor in actors:
            if (size := size + (own := len(encode(actor)))) > _BYTES_IN_A_RECORD:
                batches.append([])
                size = own
            batches[-1].append(actor)
        self.correct(*(actions.ListActors(tuple(batch)) for batch in batches))
        return len(actors)

    def _correct_graph(self, correction: actions.Correction, *names: str) -> None:
        """A name that the graph lacks may be yet to come, or mistyped. It is sent, with a warning."""
        for name in names:
            if graph.resolver(self.state).typed(name) is None:
                advice = graph.no_such_entity(self.state, name)
                self.reporter.warn(f"{advice} The correction takes the name as you typed it.")
        self.correct(correction)
