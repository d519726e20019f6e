"""A whole file in, read as `publish` reads it."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from newsloom.client import Client
from newsloom.client.writing import DateOrder, InputKind
from newsloom.readers.columns import Columns, parse_fields
from newsloom.readers.files import Upload
from newsloom.readers.inputs import file_of, read_file
from newsloom.readers.records import Defaults
from newsloom.readers.tally import Tally, input_rows
from newsloom.web.backend import Back
from newsloom.web.replies import reply
from newsloom.web.routes import returns
from stream.errors import UserError
from stream.topics import Input

router = APIRouter(tags=["Posting"])
RECORDS_SHOWN = 5
_BODY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Uploaded(msgspec.Struct):
    accepted: int
    rejected: int
    undated: int
    fields: dict[str, list[str]]  # the columns that each field came from
    unused: list[str]  # the other columns
    notes: list[str]  # the first reasons for rejection, and what was passed over
    first: list[dict[str, Any]]  # the first records, as they were understood


@router.post(
    "/files",
    **returns(Uploaded, status=202),
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
async def post_file(
    request: Request,
    backend: Back,
    name: Annotated[str, Query(max_length=255, description="The file's name, with its suffix.")] = "upload",
    field: Annotated[list[str] | None, Query(description="A field's column, as in `text=Body`.")] = None,
    kind: Annotated[InputKind, Query(description="The kind of the records that name none.")] = "article",
    dates: Annotated[DateOrder | None, Query(description="How to read a date such as 01/02/2024.")] = None,
    backfill: Annotated[bool, Query(description="Old news: raise no alerts.")] = False,
    dry_run: Annotated[bool, Query(description="Only show how the file is understood.")] = False,
) -> Response:
    """The body is a file in any format that `publish` reads. One that gives no record is refused."""
    defaults = Defaults(kind, dates, backfill, parse_fields(field or ()))
    upload = Upload(name, await request.body())
    return await backend.posting.run(_publish, backend.client, upload, defaults, dry_run)


def _publish(client: Client, upload: Upload, defaults: Defaults, dry_run: bool) -> Response:
    file, tally, notes, first = file_of(upload), Tally(), list[str](), list[dict[str, Any]]()
    columns, failures = Columns(file.name, defaults, noting=True), list[UserError]()

    def inputs() -> Iterator[Input]:
        try:
            for record in tally.counting(read_file(file, defaults, notes.append, columns), notes.append):
                if len(first) < RECORDS_SHOWN and record.valid:
                    first.extend(input_rows(record))
                yield record.input
        except UserError as error:
            failures.append(error)

    if dry_run:
        for _ in inputs():
            pass
    else:
        client.engine.send(inputs())
    if failures:
        sent = f" Before that, {tally.in_words()} had been sent." if tally.kinds and not dry_run else ""
        raise HTTPException(422, _encodable(f"{failures[0]}{sent}"))
    counts = tally.kinds.total(), tally.rejected, tally.undated
    unused = list(map(_encodable, columns.unused()))
    return reply(Uploaded(*counts, columns.mapping(), unused, list(map(_encodable, notes)), first), 202)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
