"""Reads the chains that a user brings to `chain score`."""

import re
from typing import Any

import msgspec

from agents.chains.options import MAX_CHAIN
from agents.core import raw_json
from agents.core.identity import DocRef
from newsloom.readers.rows import read_rows
from stream.errors import UserError


class _Named(msgspec.Struct):
    id: str | int
    source: str | None = None


def read_chains(path: str) -> list[tuple[Any, list[str | DocRef]]]:
    """Each chain's id and its articles' names. A chain without an id gets its number."""
    chains = []
    for number, (place, row) in enumerate(read_rows(path, ("id", "articles")), 1):
        try:
            names = _names(row.get("articles"))
        except (msgspec.MsgspecError, ValueError, RecursionError):
            raise UserError(
                f'{place}: a chain needs a list of ids, as in {{"id": "c1", "articles": ["a", "b"]}}.'
            ) from None
        if len(names) > MAX_CHAIN:
            raise UserError(f"{place}: a chain may have {MAX_CHAIN} articles, not {len(names):,}. Split it.")
        chains.append((row.get("id", number), names))
    if not chains:
        raise UserError(f"{path} holds no chains.")
    return chains


def _names(articles: object) -> list[str | DocRef]:
    if isinstance(articles, str):  # a table's cell
        if articles.startswith("["):
            return _names(raw_json.loads(articles))
        separator = "[,;|\n]" if re.search("[,;|\n]", articles) else r"\s"
        return [name.strip() for name in re.split(separator, articles) if name.strip()]
    items = msgspec.convert(articles, list[str | int | _Named])
    named = (item if isinstance(item, _Named) else _Named(item) for item in items)
    return [DocRef(item.source, str(item.id)) if item.source else str(item.id) for item in named]
