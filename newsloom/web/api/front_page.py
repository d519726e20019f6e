"""The front page, and what has been read of it."""

from typing import Annotated

from fastapi import Body, Response
from msgspec import Struct

from newsloom.client import Client
from newsloom.web.api.reading import stories as router
from newsloom.web.backend import Back
from newsloom.web.replies import reply
from newsloom.web.routes import returns, route

route(router, "/front", Client.front_page, "front_page")
route(router, "/front/cards", Client.cards, "list_cards", paged=False, aliases={"ids": "id"})


class Marked(Struct):
    marked: int


@router.post("/front/read", **returns(Marked))
def mark_read(backend: Back, ids: Annotated[list[str], Body()], undo: bool = False) -> Response:
    """Marks developments as read, or with `undo` as unread. The body is an array of their ids."""
    # An id is a hash, so any other text names nothing.
    return reply(Marked(backend.client.mark_read([id for id in ids if id.isascii()], undo=undo)))
