"""The shapes of answers: data, pages and problems."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Query, Response

from stream.codec import encode

T = TypeVar("T")
MAX_PAGE, MAX_OFFSET = 500, 10_000_000


def reply(data: object, status: int = 200) -> Response:
    return Response(encode(data), status, media_type="application/json")


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    """The text may quote a client's broken Unicode, which only `json` will write."""
    return Response(json.dumps({"detail": detail}), status, headers, "application/json")


def download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, media_type)


def found(row: T | None, what: str) -> T:
    if row is None:
        raise HTTPException(404, f"There is no {what}. It may have expired, or been forgotten.")
    return row


@dataclass(frozen=True)
class _Paging:
    limit: int
    offset: int

    @property
    def reach(self) -> int:
        """How many rows tell whether another page follows this one."""
        return self.offset + self.limit + 1

    def of(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.offset : self.offset + self.limit]

    def page(self, items: Sequence[Any], known: int, **more: object) -> Response:
        """`known` is the number of rows in all, or at least as far as `reach`."""
        end = self.offset + self.limit
        return reply({"items": items, "next": end if known > end else None, **more})

    def whole(self, rows: Sequence[Any], **more: object) -> Response:
        return self.page(self.of(rows), len(rows), total=len(rows), **more)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 50,
    offset: Annotated[int, Query(ge=0, le=MAX_OFFSET, description="The `next` of the page before.")] = 0,
) -> _Paging:
    return _Paging(limit, offset)


Paging = Annotated[_Paging, Depends(_paging)]
