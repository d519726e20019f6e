"""What forgetting a document would remove."""

from msgspec import Struct

from agents.alerts.queries import quoted_documents
from agents.core.identity import DocRef
from agents.core.state import State
from agents.stories.tables import ENTRIES


class ForgetPreview(Struct):
    copies: list[DocRef]  # its reprints or reposts
    alerts: int  # that quote it or a copy
    ends_story: bool  # its story has nothing else


def preview_forget(state: State, source: str, id: str) -> ForgetPreview:
    """Tell what would go with a document if you forgot it."""
    ref = DocRef(source, id)
    members = state.view.many(ENTRIES, state.document_keys(state.document(ref).story))
    copies = [DocRef.from_key(key) for key, entry in members.items() if entry.original == ref.key]
    going = {ref.key, *(copy.key for copy in copies)}
    quoting = sum(not going.isdisjoint(quoted) for quoted in quoted_documents(state))
    return ForgetPreview(copies, quoting, len(going) == len(members))
