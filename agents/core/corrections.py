"""The ways in which users overrule the service. Each is a record on the corrections topic."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from agents.core.identity import DocRef

MAX_ALIASES = 50  # of a listed actor


class _Action(Struct, frozen=True, kw_only=True, tag_field="action"):
    pass


class Undoable(_Action, frozen=True, kw_only=True):
    undoes: str | UnsetType = UNSET  # the id, in the history, of the correction that this one takes back


class Forget(_Action, frozen=True, tag="forget"):
    """Forget one document for good or, without an `id`, all that a source has sent so far."""

    source: str
    id: str | None = None

    def covers(self, document: DocRef) -> bool:
        return document.source == self.source and self.id in (None, document.id)


class DeletePost(_Action, frozen=True, tag="delete_post"):
    """A platform's delete notice. It names a tweet by id alone, whatever source it came under."""

    id: str


class EditPost(_Action, frozen=True, tag="edit_post"):
    """A platform's notice that a post has a newer version. It removes the text of the earlier ones."""

    id: str  # of the latest version
    earlier: tuple[str, ...]


class DeleteAccount(_Action, frozen=True, tag="delete_account"):
    """A platform's notice that an account is gone or hidden. It removes all that it has posted so far."""

    id: str  # a document's `author`, such as x:12 or did:plc:abc


class Move(Undoable, frozen=True, tag="move"):
    document: DocRef
    story: str | None = None  # None makes it a story of its own


class Merge(_Action, frozen=True, tag="merge"):
    story: str
    into: str


class Rename(Undoable, frozen=True, tag="rename"):
    story: str
    title: str = ""  # an empty one brings back its headline


class NamePublisher(Undoable, frozen=True, tag="publisher"):
    """These sources belong to one publisher, and count as one independent voice."""

    name: str
    sources: tuple[str, ...]


class DescribeSources(_Action, frozen=True, tag="describe_sources"):
    """Replaces these sources' attributes, by column. Sources of one `owner` are one voice."""

    sources: dict[str, dict[str, str]]


class MergeEntity(Undoable, frozen=True, tag="merge_entity"):
    """Merge two entities. This also adds an alias, since `entity` may be a name not yet seen."""

    entity: str
    into: str
    merged: bool = True


class SplitEntity(Undoable, frozen=True, tag="split_entity"):
    """Separate a name that was wrongly taken to mean this entity."""

    entity: str
    name: str
    split: bool = True


class HideEntity(Undoable, frozen=True, tag="hide_entity"):
    entity: str
    hidden: bool = True


class RejectEdge(Undoable, frozen=True, tag="reject_edge"):
    a: str
    b: str
    rejected: bool = True


class RejectEvidence(Undoable, frozen=True, tag="reject_evidence"):
    """One sentence of a document says nothing of how these two stand."""

    a: str
    b: str
    document: DocRef
    sentence: int
    rejected: bool = True


class RenameEntity(Undoable, frozen=True, tag="rename_entity"):
    entity: str
    name: str = ""  # an empty one leaves it to the news


class SetEntityType(Undoable, frozen=True, tag="set_entity_type"):
    entity: str
    type: str = ""  # an empty one leaves it to the news


class ListedActor(Struct, frozen=True):
    name: str
    type: str = ""
    aliases: tuple[str, ...] = ()


class ListActors(Undoable, frozen=True, tag="list_actors"):
    """Fixes each actor's name and type, and merges its aliases into it."""

    actors: tuple[ListedActor, ...]
    listed: bool = True


class Mute(Undoable, frozen=True, tag="mute"):
    what: Literal["story", "source", "entity"]
    name: str
    hours: float | None = None  # from the record's arrival; None is for good, and 0 lifts a mute


class AddFeed(_Action, frozen=True, tag="add_feed"):
    url: str
    title: str = ""
    full_text: bool = False
    match: str = ""  # a query; only the posts that match it are sent
    public_only: bool = False  # a page named it, and not the user, so it may never lead to a private address


class RemoveFeed(_Action, frozen=True, tag="remove_feed"):
    url: str


GraphCorrection = (
    MergeEntity
    | SplitEntity
    | HideEntity
    | RenameEntity
    | SetEntityType
    | ListActors
    | RejectEdge
    | RejectEvidence
)
UndoableCorrection = Move | Rename | NamePublisher | GraphCorrection | Mute
Correction = (
    Forget
    | DeletePost
    | EditPost
    | DeleteAccount
    | Merge
    | DescribeSources
    | UndoableCorrection
    | AddFeed
    | RemoveFeed
)
# The field that turns each of these corrections into its opposite.
FLAGS: dict[type, str] = {
    MergeEntity: "merged",
    SplitEntity: "split",
    HideEntity: "hidden",
    ListActors: "listed",
    RejectEdge: "rejected",
    RejectEvidence: "rejected",
}
