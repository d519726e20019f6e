"""Queries for the rejected records, and for the languages that have a model."""

from msgspec import Struct

from agents.core.errors import NotFound
from agents.core.identity import iso_time
from agents.core.query import Limit, Offset, Results, build
from agents.core.state import State
from agents.intake.config import IntakeConfig
from agents.intake.rejections import REJECTED
from stream.topics import Rejected

PREVIEW_BYTES = 300


class RejectedPreview(Struct):
    id: str
    agent: str
    reason: str
    topic: str
    partition: int
    offset: int
    sender: str
    arrived: str
    size: int
    begins: str


class LanguageModel(Struct):
    lang: str
    name: str | None
    enabled: bool
    model: str
    megabytes: int | None = None  # this and the next are unknown for a user's own pipeline
    licence: str | None = None


def rejected(state: State) -> list[Rejected]:
    """List the records that were rejected, the oldest first."""
    return [record for _, record in state.view.rows(REJECTED)]


def rejected_record(state: State, id: str) -> Rejected:
    """Show one rejected record. In JSON, its `bytes` are in Base64."""
    if record := state.view.get(REJECTED, id):
        return record
    raise NotFound(f"rejected record “{id}”", "rejected")


def rejected_previews(state: State, *, limit: Limit = 50, offset: Offset = 0) -> list[RejectedPreview]:
    """List the rejected records, the latest first, with how each `begins` in place of its bytes."""
    keys, rows = state.view.keys(REJECTED)[::-1], []
    for record in state.view.many(REJECTED, keys[offset:][:limit]).values():
        begins = record.bytes[:PREVIEW_BYTES].decode(errors="replace")
        rows.append(build(RejectedPreview, record, arrived=iso_time(record.arrived), begins=begins))
    return Results(rows, total=len(keys))


def languages(config: IntakeConfig) -> list[LanguageModel]:
    from agents.intake.languages import WITH_MODELS, enabled, language, own_pipelines

    in_use, own, rows = enabled(config), own_pipelines(config), []
    for code in WITH_MODELS | own:
        name, model = language(code).name or None, language(code).model
        if code in own or not model:
            rows.append(LanguageModel(code, name, True, own[code]))
        else:
            rows.append(LanguageModel(code, name, code in in_use, model.name, model.megabytes, model.licence))
    return rows
