"""Checks the records that tell the service what to do: watches, feedback and corrections."""

from typing import Any, cast, get_args

import msgspec

from agents.core.corrections import MAX_ALIASES, AddFeed, Correction, Mute
from agents.core.inputs import Feedback, Watch
from agents.core.raw_json import JsonObject
from agents.core.watches import AlertOn
from agents.intake.fields import as_name, as_text, as_truth, shown
from agents.text.query.grammar import MAX_CHARACTERS as MAX_QUERY_CHARACTERS
from agents.text.query.grammar import parse_query
from agents.text.urls import is_feed_url
from stream.errors import Rejection

MAX_SOURCE_COLUMNS, MAX_ATTRIBUTE_CHARACTERS = 100, 1_000
MAX_MUTE_HOURS = 10 * 366 * 24
_SENTIMENTS = ("positive", "neutral", "negative")
_ACTIONS = {action.__struct_config__.tag: action for action in get_args(Correction)}
_NAMES = frozenset(
    ("id", "source", "story", "into", "watch", "name", "entity", "a", "b", "url", "type", "undoes")
)


def watch_of(row: JsonObject) -> Watch:
    if "id" not in row or "query" not in row:
        raise Rejection("a watch needs an `id` and a `query`; a null `query` removes it")
    query = None if row["query"] is None else as_text(row["query"], "query").strip()
    if query is not None and not 0 < len(query) <= MAX_QUERY_CHARACTERS:
        raise Rejection(f"`query` must have 1 to {MAX_QUERY_CHARACTERS:,} characters, or be null")
    alert_on = str(row.get("alert_on") or "about").strip().lower()
    if alert_on not in get_args(AlertOn):
        raise Rejection(f"`alert_on` must be about or mention, but is {shown(row['alert_on'])}")
    archive = as_truth(row.get("archive") or False, "archive")
    return Watch(id=as_name(row["id"], "id"), query=query, alert_on=cast(AlertOn, alert_on), archive=archive)


def feedback_of(row: JsonObject) -> Feedback:
    fields = _checked(row)
    value = row.get("value")
    if row.get("label") == "sentiment":
        fields["value"] = str(value).strip().lower()
        if fields["value"] not in _SENTIMENTS:
            raise Rejection(f"a sentiment's `value` is {shown(value)}, but must be {', '.join(_SENTIMENTS)}")
    elif row.get("label") in ("relevant", "novel"):
        fields["value"] = None if value is None and "value" in row else as_truth(value, "value")
    else:
        raise Rejection(f"`label` is {shown(row.get('label'))}, but must be relevant, novel or sentiment")
    feedback: Feedback = _converted(fields, Feedback, "feedback")
    if feedback.sentence is not None and not 0 <= feedback.sentence < 2**31:
        raise Rejection("`sentence` must be an index, counted from 0")
    return feedback


def correction_of(row: JsonObject) -> Correction:
    name = row.get("action")
    action = _ACTIONS.get(name) if isinstance(name, str) else None
    if action is None:
        raise Rejection(f"`action` is {shown(name)}, but must be one of {', '.join(_ACTIONS)}")
    # A misspelt `id` must not turn the removal of a document into that of its whole source.
    known = {"action", "kind", *action.__struct_fields__}
    if unknown := [key for key, value in row.items() if key not in known and value not in (None, "")]:
        taken = ", ".join(field for field in action.__struct_fields__ if field != "undoes")
        raise Rejection(f"{name} takes {taken}, but not {shown(unknown[0])}")
    correction: Correction = _converted(_checked({k: v for k, v in row.items() if k in known}), action, name)
    if isinstance(correction, AddFeed):
        check_feed(correction)
    if isinstance(correction, Mute) and not 0 <= (correction.hours or 0) <= MAX_MUTE_HOURS:
        raise Rejection("`hours` must be from 0 to ten years, or null for good")
    return correction


def check_feed(feed: AddFeed) -> None:
    if not is_feed_url(feed.url):
        raise Rejection("a feed's `url` must start with http://, https:// or wss://")
    nodes = [parse_query(feed.match)] if feed.match.strip() else []
    for node in nodes:
        if node.kind == "entity":
            raise Rejection("`match` cannot use entity:, since it applies before names are recognised")
        nodes += node.parts


def source_attributes(row: object) -> dict[str, str]:
    """A source's filled cells, under column names in lower case."""
    if not isinstance(row, dict) or len(row) > MAX_SOURCE_COLUMNS:
        raise Rejection(f"a source's attributes must be an object of up to {MAX_SOURCE_COLUMNS} columns")
    attributes = {}
    for column, cell in row.items():
        if text := "" if cell is None else " ".join(as_text(cell, column).split()):
            if len(text) > MAX_ATTRIBUTE_CHARACTERS:
                raise Rejection(f"{shown(column)} has over {MAX_ATTRIBUTE_CHARACTERS:,} characters")
            attributes[as_name("_".join(column.lower().split()), "column")] = text
    return attributes


def _checked(row: JsonObject) -> JsonObject:
    """Check a row's values and drop the empty ones. An empty `id` is refused, as a misspelt one is."""
    return {key: _value(key, value) for key, value in row.items() if value != "" or key == "id"}


def _value(key: str, value: object) -> object:
    if key == "actors" and isinstance(value, list):
        return [_checked(actor) if isinstance(actor, dict) else actor for actor in value]
    if key == "aliases" and isinstance(value, list):
        if len(value) > MAX_ALIASES:
            raise Rejection(f"an actor may have {MAX_ALIASES} `aliases` at most")
        return [as_name(alias, key) for alias in value]
    if key == "document" and isinstance(value, dict):
        return _checked(value)
    if key == "sources" and isinstance(value, dict):
        return {as_name(source, "source"): source_attributes(row) for source, row in value.items()}
    if key == "sources" and isinstance(value, list):
        return [as_name(source, key) for source in value]
    if key in _NAMES and value is not None:
        return as_name(value, key)
    return as_text(value, key) if isinstance(value, str) else value


def _converted(fields: JsonObject, kind: Any, what: object) -> Any:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Rejection(f"{what}: {str(error).replace('$.', '')}") from error
