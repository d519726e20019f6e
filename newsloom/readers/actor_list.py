"""Reads a user's list of actors and their aliases from a spreadsheet."""

import re
from os import PathLike

from agents.core.corrections import MAX_ALIASES, ListedActor
from agents.intake.fields import as_name
from agents.text.names import key_of
from newsloom.readers.files import Upload
from newsloom.readers.rows import read_rows
from stream.errors import Rejection, UserError

MAX_ACTORS = 10_000
_NAME = ("name", "actor", "entity", "full_name")
_TYPE = ("type", "kind")
_ALIASES = ("aliases", "alias", "also_known_as", "aka", "other_names")
_SEPARATOR = re.compile(r"[;|\n]")
_COMMA = re.compile(r",(?!\s*(?:Jr|Sr|Inc|Ltd|LLC)\b)")


def read_actors(source: str | PathLike[str] | Upload) -> list[ListedActor]:
    """One for each name, however many rows it has. Raises `UserError` with the place of a fault."""
    actors: dict[str, ListedActor] = {}
    owners: dict[str, str] = {}
    file = source if isinstance(source, Upload) else str(source)
    for place, row in read_rows(file, columns=(*_NAME, *_TYPE, *_ALIASES)):
        if (column := next((column for column in _NAME if column in row), None)) is None:
            raise UserError(f"{place}: there is no column `name`. It has {', '.join(row)}.")
        cells = [cell for key, cell in row.items() if key.rstrip("_0123456789") in _ALIASES and cell]
        listed = [text for cell in cells for text in (cell if isinstance(cell, list) else _split(str(cell)))]
        try:
            name = as_name(" ".join(str(row[column] or "").split()), "name")
            aliases = [
                as_name(" ".join(str(text).split()), "aliases") for text in listed if str(text).strip()
            ]
            kind = next((as_name(row[column], "type") for column in _TYPE if row.get(column)), "")
        except Rejection as rejection:
            raise UserError(f"{place}: {rejection}.") from None
        before = actors.get(key := key_of(name), ListedActor(name))
        for text in (name, *aliases):
            if (owner := owners.setdefault(key_of(text), key)) != key:
                raise UserError(f"{place}: {text!r} is already a name of {actors[owner].name}.")
        aliases = list(dict.fromkeys((*before.aliases, *(a for a in aliases if key_of(a) != key))))
        actors[key] = ListedActor(before.name, kind or before.type, tuple(aliases))
        if len(actors) > MAX_ACTORS or len(aliases) > MAX_ALIASES:
            raise UserError(f"{place}: the limit is {MAX_ACTORS:,} actors, each with {MAX_ALIASES} aliases.")
    if not actors:
        raise UserError("The list has no actor. It needs a column `name`, and may have `type` and `aliases`.")
    return list(actors.values())


def _split(cell: str) -> list[str]:
    """Commas separate names only in a cell that has no other separator, since a name may hold one."""
    return (_SEPARATOR if _SEPARATOR.search(cell) else _COMMA).split(cell)
