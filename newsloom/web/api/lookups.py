"""Parameters that several routes take."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any

import typer
from fastapi import HTTPException, Query

from agents.records.identity import DAY, DocRef
from agents.stories.tables import DOCUMENTS, Retained
from newsloom.cli.times import parse_time
from newsloom.views import stories
from newsloom.web.replies import found
from stream.view import View

Time = Annotated[str | None, Query(description="A date, a time, or an age such as 24h.", examples=["24h"])]
_LATEST = int(datetime(9999, 1, 1, tzinfo=UTC).timestamp())


def seconds(text: str | None, *, whole_day: bool = False) -> int | None:
    """With `whole_day`, a date means its end."""
    if not text:
        return None
    try:
        start = parse_time(text)
    except typer.BadParameter as error:
        raise HTTPException(422, error.message) from None
    is_date = re.fullmatch(r"\d{4}\W?\d\d\W?\d\d", text.strip())
    return min(max(start + DAY if whole_day and is_date else start, 0), _LATEST)


def known_story(view: View, story_id: str) -> dict[str, Any]:
    return found(stories.story(view, story_id), f"story “{story_id}”")


def known_document(view: View, document: DocRef) -> Retained:
    return found(view.get(DOCUMENTS, document.key), f"document “{document.id}” from “{document.source}”")
