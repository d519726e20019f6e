"""Checks an article or a tweet, and fills in what it leaves out."""

import re
from typing import Literal

import msgspec

from agents.core.identity import UNKNOWN_SOURCE, DocRef, stable_id
from agents.core.inputs import GivenEntity, Post
from agents.core.raw_json import JsonObject, loads
from agents.intake.dates import DATE_ORDERS, believable, parse_time
from agents.intake.fields import as_name, as_text, as_truth, composed, shown
from agents.intake.language_codes import language_code
from agents.text.urls import canonical_url, source_of
from stream.errors import Rejection

MAX_TITLE_CHARACTERS = 2_000
MAX_ENTITIES = 10_000
MAX_LINKS = 100
_CARRIER = re.compile(r"(?:\w+\.)?(?:(?:x|twitter|google|bing)\.com|archive\.(?:org|today|ph|is))")


def post_of(fields: JsonObject, kind: Literal["article", "tweet"], arrived: int) -> Post:
    """Build a post from a row's `usual_fields`. Raises `Rejection`."""
    title, text = as_text(fields.get("title", ""), "title"), as_text(fields.get("text", ""), "text")
    if not text and (kind == "tweet" or not title):
        wanted = "`text`" if kind == "tweet" else "`text` (or `body`, `content`) nor `title` (or `headline`)"
        raise Rejection(f"it has no {wanted}")
    if len(title) > MAX_TITLE_CHARACTERS:
        raise Rejection(f"`title` has {len(title):,} characters, over the limit of {MAX_TITLE_CHARACTERS:,}")
    url = _url(fields)
    time = _time(fields, arrived)
    return Post(
        kind=kind,
        ref=_reference(fields, url, title, text),
        time=arrived if time is None else time,
        dated=time is not None,
        title=title,
        text=text,
        url=url,
        lang=language_of(fields),
        story=_name(fields, "story"),
        subject=_name(fields, "subject"),
        author=_name(fields, "platform_author"),
        alias=_name(fields, "alias_id"),
        repost_of=_name(fields, "repost_of"),
        reply_to=_answered(fields),
        links=_links(fields["links"]) if "links" in fields else [],
        entities=_entities(fields.get("entities"), len(text)),
        backfill=as_truth(fields.get("backfill", False), "backfill"),
    )


def reference_of(fields: JsonObject) -> DocRef:
    """The document that a row names, even if something else in it is wrong."""
    return _reference(fields, _url(fields), str(fields.get("title", "")), str(fields.get("text", "")))


def _reference(fields: JsonObject, url: str | None, title: str, text: str) -> DocRef:
    source = _source(fields.get("source"))
    if not source or _is_carrier(source, url):
        source = source_of(url) or source or UNKNOWN_SOURCE
    return DocRef(source, _name(fields, "id") or url or _id_from_words(title, text))


def _is_carrier(source: str, url: str | None) -> bool:
    """Whether a scraper gave the link's host as the source, though that host only carries others' pages."""
    return _CARRIER.fullmatch(source) is not None and not _CARRIER.fullmatch(source_of(url) or source)


def _url(fields: JsonObject) -> str | None:
    return canonical_url(as_text(fields["url"], "url")) if "url" in fields else None


def language_of(fields: JsonObject) -> str | None:
    return language_code(as_text(fields["lang"], "lang")) if "lang" in fields else None


def _id_from_words(title: str, text: str) -> str:
    """An id for a document that has none. It ignores white space and Unicode normalisation."""
    return stable_id(*(" ".join(composed(part).split()) for part in (title, text)))


def _name(fields: JsonObject, field: str) -> str | None:
    return as_name(fields[field], field) if field in fields else None


def _answered(fields: JsonObject) -> str | None:
    """Some exports list accounts under `reply_to`, which is no reason to lose the tweet."""
    try:
        return _name(fields, "reply_to")
    except Rejection:
        return None


def _source(source: object) -> str | None:
    if isinstance(source, dict):
        source = source.get("name") or source.get("title") or source.get("id") or None
    return None if source is None else as_name(source, "source")


def _time(fields: JsonObject, arrived: int) -> int | None:
    order = fields.get("date_order")
    if order is not None and order not in DATE_ORDERS:
        raise Rejection(f"`date_order` is {shown(order)}, but must be dmy or mdy")
    time = parse_time(fields.get("published_at"), order, fields.get("time_of_day"), fields.get("timezone"))
    return time if time is not None and believable(time, arrived) else None


def _links(links: object) -> list[str]:
    listed = links.split() if isinstance(links, str) else links if isinstance(links, list) else []
    urls = (canonical_url(link) for link in listed[:MAX_LINKS] if isinstance(link, str))
    return list(dict.fromkeys(url for url in urls if url))


def _entities(given: object, length: int) -> list[GivenEntity] | None:
    if given is None or isinstance(given, dict):  # other services keep their links and tags under this name
        return None
    try:
        listed = msgspec.convert(loads(given) if isinstance(given, str) else given, list[JsonObject])
        if len(listed) > MAX_ENTITIES:
            raise Rejection(f"it has {len(listed):,} `entities`, over the limit of {MAX_ENTITIES:,}")
        entities = [
            GivenEntity(
                *msgspec.convert((entity["start"], entity["end"]), tuple[int, int], strict=False),
                as_name(entity["id"], "entities.id"),
                as_name(entity["type"], "entities.type") if entity.get("type") else "",
            )
            for entity in listed
        ]
    except (msgspec.ValidationError, KeyError, ValueError, RecursionError) as error:
        raise Rejection("`entities` must be a list of objects with `start`, `end` and `id`") from error
    for entity in entities:
        if not 0 <= entity.start < entity.end <= length:
            raise Rejection(
                f"the entity {shown(entity.id)} runs from {entity.start} to {entity.end}, but `text` has "
                f"{length:,} characters; offsets count characters from 0, and `end` comes after `start`"
            )
    return sorted(entities, key=lambda entity: (entity.start, entity.end))
