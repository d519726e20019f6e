"""The list of watches as a spreadsheet, in and out."""

from typing import Annotated

from fastapi import Query, Request, Response

from newsloom.client.writing import ARCHIVE_HELP, LoadedWatches
from newsloom.readers.files import Upload
from newsloom.readers.table_writer import MEDIA_TYPES, TableFormat
from newsloom.web.api.reading import watches
from newsloom.web.backend import Back
from newsloom.web.replies import download, reply
from newsloom.web.routes import returns

_FILE = {
    "required": True,
    "content": {"text/csv": {"schema": {"type": "string"}, "example": "id,query\nferry,ferr*"}},
}


@watches.get("/watches/file", **returns(files=list(MEDIA_TYPES.values())))
def save_watches(backend: Back, format: TableFormat = "csv") -> Response:
    """The watches as a spreadsheet."""
    return download(backend.client.watch_list(format), f"watches.{format}", MEDIA_TYPES[format])


@watches.post("/watches/file", **returns(LoadedWatches), openapi_extra={"requestBody": _FILE})
async def load_watches(
    request: Request, backend: Back, archive: Annotated[bool, Query(description=ARCHIVE_HELP)] = False
) -> Response:
    """The body is a CSV, .xlsx or .ods file with the columns `id` and `query`. All its watches are added or
    changed, or none. Other watches stay."""
    file = Upload("the file", await request.body())
    return reply(await backend.posting.run(lambda: backend.client.load_watches(file, archive=archive)))
