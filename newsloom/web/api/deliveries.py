"""The webhook messages that endpoints refused."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from newsloom.web.backend import Back
from newsloom.web.replies import MAX_PAGE, Paging, reply
from newsloom.webhooks.failed import failed_deliveries, resend_deliveries

router = APIRouter(tags=["Service"])


@router.get("/deliveries/failed")
def list_failed_deliveries(backend: Back, paging: Paging, webhook: str | None = None) -> Response:
    """The messages that endpoints refused, the latest first."""
    found = failed_deliveries(backend.engine, webhook, paging.reach)
    return paging.page(paging.of(found), len(found))


@router.post("/deliveries/resend", status_code=202)
def resend_failed_deliveries(
    backend: Back,
    id: Annotated[list[str] | None, Query(max_length=MAX_PAGE, description="May be repeated.")] = None,
    all: bool = False,
    webhook: str | None = None,
) -> Response:
    """Queues refused messages to be sent again. Each leaves the list once its endpoint accepts it."""
    if bool(id) == all:
        raise HTTPException(422, "Give either `id` or `all=true`.")
    return reply({"queued": resend_deliveries(backend.engine, id or None, webhook)}, 202)
