"""Decides which of a file's columns becomes which field."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from agents.core.errors import InvalidArgument
from agents.core.raw_json import JsonObject
from agents.intake.fields import (
    KNOWN_NAMES,
    SPELLINGS,
    columns_of,
    is_tweet_export,
    plain_name,
    usual_fields,
)
from agents.intake.shapes import reddit, unpack
from agents.intake.shapes.x_compliance import account_id
from newsloom.readers.files import Unreadable
from newsloom.readers.records import Defaults, entries_of, listed
from stream.errors import UserError

_WHOLE_NUMBER = re.compile(r"(\d+)\.0")  # as pandas writes a column that has a gap
_INSTRUCTION_COLUMNS = frozenset(("query", "action", "label"))
_PRIVACY_COLUMNS = {
    "visibility": "visibility",
    "dmconversationid": "dm_conversation_id",
    **dict.fromkeys(("protected", "authorprotected", "userprotected"), "protected"),
}
_MOST_NOTED = 200
_ABSENT = object()


def parse_fields(pairs: Iterable[str]) -> dict[str, str]:
    """The mapping that pairs such as "text=Body" give."""
    fields = {}
    for pair in pairs:
        field, equals, column = pair.partition("=")
        if not equals:
            raise InvalidArgument(f"`field` must be FIELD=COLUMN, as in text=Body, but is {pair!r}.")
        fields[field] = column
    return checked_fields(fields)


def checked_fields(fields: Mapping[str, str]) -> dict[str, str]:
    checked = {}
    for name, column in fields.items():
        if not (field := next(iter(columns_of((name,))), None)):
            raise InvalidArgument(f"There is no field {name!r}. The fields are {', '.join(SPELLINGS)}.")
        checked[field] = column.strip()
    return checked


class Columns:
    """The columns of one file. With `noting`, it remembers what became of them, for `in_words`."""

    def __init__(self, name: str, defaults: Defaults, *, noting: bool = False) -> None:
        self._name, self._chosen, self._kind, self._noting = name, defaults.fields, defaults.kind, noting
        self._taken = {plain_name(column) for column in self._chosen.values()}
        self._missing = {column for column in self._chosen.values() if column}
        self._seen: dict[str, None] = {}
        self._became: dict[str, dict[str, None]] = {}

    def __contains__(self, name: object) -> bool:
        """Whether a header may be expected to have this name."""
        plain = plain_name(str(name))
        return bool(plain) and (plain in KNOWN_NAMES or plain in self._taken or plain in _INSTRUCTION_COLUMNS)

    def of_table(self, row: JsonObject) -> JsonObject:
        """Keep only the known columns, so that a flat export is not mistaken for an API's reply."""
        if "kind" in row and not _INSTRUCTION_COLUMNS.isdisjoint(key for key in row if row[key]):
            return row
        if reddit.is_post(row) and not self._chosen:
            return row
        names = tuple(row)
        is_export = is_tweet_export(names)
        fields = self._fields(row, row, tweets=self._kind == "tweet")
        self.check_all_found()
        if not {*columns_of(names), *self._chosen} & {"text", "title"}:
            if not _INSTRUCTION_COLUMNS.isdisjoint(row):
                return row
            raise UserError(
                f"{self._name} has no column named text, body, content, title or headline. Its columns "
                f"are: {listed(row)}. Name the one with the text, as in --field text=COLUMN."
            )
        for name in ("id", "repost_of", "reply_to", "story"):
            if whole := _WHOLE_NUMBER.fullmatch(fields.get(name, "")):
                fields[name] = whole[1]
        if is_export and self._kind != "reference" and "title" not in fields:
            fields.setdefault("kind", "tweet")
            if (author := (row.get("author_id") or row.get("user_id") or "").removesuffix(".0")).isdecimal():
                fields.setdefault("platform_author", account_id(author))
        for key in names:
            if (mark := _PRIVACY_COLUMNS.get(plain_name(key))) and row[key]:
                fields[mark] = row[key].lower()
        return fields

    def of_json(self, row: JsonObject | Unreadable) -> Iterator[JsonObject | Unreadable]:
        """The row, or with chosen fields the records in it."""
        if isinstance(row, Unreadable) or not (self._chosen or self._noting):
            yield row
        elif not self._chosen:
            for own in _own_objects(row):
                self._fields(own, own)
            yield row
        else:
            # Where the user names the text, the row is the record, whatever else it resembles.
            is_record = "text" in self._chosen and _value(row, self._chosen["text"]) is not _ABSENT
            entries: list[JsonObject | Unreadable] = [row] if is_record else entries_of(row)
            entries = [entry for entry in entries if isinstance(entry, Unreadable) or _may_be_kept(entry)]
            for entry in entries:
                yield entry if isinstance(entry, Unreadable) else self._with_chosen(entry, row)
            if not entries:  # a private post, or a like, shows nothing of the file's columns
                self._missing -= {column for column in self._missing if _value(row, column) is not _ABSENT}

    def _with_chosen(self, entry: JsonObject, row: JsonObject) -> JsonObject:
        fields = self._fields(entry, row)
        has_words = fields.keys() & {"text", "title"}
        return (
            fields
            if has_words and _INSTRUCTION_COLUMNS.isdisjoint(entry.keys() - {"label", "query"})
            else entry
        )

    def _fields(self, entry: JsonObject, row: JsonObject, *, tweets: bool = False) -> JsonObject:
        """The usual fields of `entry`, and the chosen ones from it or from the `row` that holds it."""
        rest = {k: entry[k] for k in entry if plain_name(k) not in self._taken} if self._chosen else entry
        fields = usual_fields(rest, tweets=tweets)
        for field, column in self._chosen.items():
            fields.pop(field, None)
            value = _value(entry, column)
            if (value := _value(row, column) if value is _ABSENT else value) is not _ABSENT:
                self._missing.discard(column)
                fields |= usual_fields({field: value})
        if (self._noting or self._missing) and len(self._seen) < _MOST_NOTED:
            self._seen |= dict.fromkeys(entry)
            for field, names in columns_of(tuple(rest), tweets).items():
                if used := next((name for name in names if rest[name] == fields.get(field, _ABSENT)), None):
                    self._became.setdefault(field, {})[used] = None
        return fields

    def check_all_found(self) -> None:
        if self._missing and self._seen:
            raise UserError(
                f"{self._name} has no column named {' or '.join(sorted(self._missing))}. "
                f"Its columns are: {listed(self._seen)}."
            )

    def mapping(self) -> dict[str, list[str]]:
        """The columns that each field came from."""
        became = {field: list(names) for field, names in self._became.items()}
        became |= {field: [column] if column else [] for field, column in self._chosen.items()}
        return {field: became[field] for field in SPELLINGS if became.get(field) and self._seen}

    def unused(self) -> list[str]:
        used = {plain_name(name) for names in self.mapping().values() for name in names}
        return [name for name in self._seen if plain_name(name) not in used]

    def in_words(self) -> list[str]:
        if not self._seen:
            return []
        lines = [f"  {field:<16}from {' or '.join(names)}" for field, names in self.mapping().items()]
        unused = self.unused()
        return [
            f"The fields of {self._name}:",
            *lines,
            *([f"  Not used: {listed(unused)}"] if unused else []),
        ]


def _may_be_kept(entry: JsonObject) -> bool:
    """Whether it is public and not removed. The marks of that are lost once its fields are chosen."""
    return bool(unpack(entry | {"text": "any"}))


def _own_objects(row: JsonObject) -> Collection[JsonObject]:
    """The records that stand in the row as they are. Those of a known service are made anew."""
    inside = {id(row), *(id(item) for value in row.values() if isinstance(value, list) for item in value)}
    return [entry for entry in unpack(row) if isinstance(entry, dict) and id(entry) in inside]


def _value(row: object, column: str) -> object:
    """A column's value. In JSON, "user.name" leads into an object."""
    if not column or not isinstance(row, dict):
        return _ABSENT
    if column in row:
        return row[column]
    wanted, (first, _, rest) = plain_name(column), column.partition(".")
    if key := next((key for key in row if plain_name(key) == wanted), None):
        return row[key]
    return _value(_value(row, first), rest) if rest else _ABSENT
