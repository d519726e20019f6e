"""Streams the objects of JSON Lines, of JSON arrays and of indented JSON."""

import json
import re

from newsloom.readers.files import NOT_UTF8, Numbered, Row, Text, Unreadable, is_utf8
from stream.errors import UserError

_CHUNK = 2**16
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for a missing value
_BETWEEN_OBJECTS = re.compile(r"[\s,`\[\]\ufeff]*")
_LONGEST_LITERAL = len(r"\ud83d\ude00")


def json_rows(text: Text) -> Numbered:
    while text.opening(2) in ("//", "``"):  # a comment, or the fence of a block copied from Markdown
        _filled_line(text)
    return _values(text) if text.opening(1) == "[" or _is_indented(text) else _lines(text)


def _is_indented(text: Text) -> bool:
    """Whether the first object runs over several lines, rather than being a broken line."""
    first = _filled_line(text)
    if isinstance(_parsed(first), dict):
        text.unread(first)
        return False
    second = _filled_line(text)
    text.unread(first + second)
    continues = second.lstrip().startswith(('"', "}")) or first.rstrip().endswith("[")
    return first.lstrip().startswith("{") and continues


def _filled_line(text: Text) -> str:
    lines = [text.readline()]
    while lines[-1].isspace():
        lines.append(text.readline())
    return "".join(lines)


def _lines(text: Text) -> Numbered:
    while True:
        number, line = text.line, text.readline()
        if not line:
            return
        if line.strip() not in ("", "```"):
            yield number, _parsed(line)


def _parsed(line: str) -> Row | Unreadable:
    line = line.strip().lstrip("\ufeff")  # joined files have a byte order mark in the middle
    try:
        return _row(_DECODER.decode(line.removesuffix(",")), line)
    except (ValueError, RecursionError) as error:
        return Unreadable(line, _reason(error))


def _row(value: object, source: str) -> Row | Unreadable:
    if not is_utf8(source):
        return Unreadable(source, NOT_UTF8)
    return value if isinstance(value, dict) else Unreadable(source, "it is not a JSON object")


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "it is nested too deeply" if isinstance(error, RecursionError) else "it has an overlong number"


def _values(text: Text) -> Numbered:
    """Holds one object at a time, however long the array or its line."""
    buffer, at, line, open_arrays, ended = "", 0, text.line, 0, False
    while True:
        between = _BETWEEN_OBJECTS.match(buffer, at)
        assert between
        open_arrays += between[0].count("[") - between[0].count("]")
        at, line = between.end(), line + between[0].count("\n")
        if ended and at == len(buffer):
            if open_arrays > 0:
                raise UserError(f"{text.name}:{line}: the JSON array never ends. The file is cut short.")
            return
        try:
            value, end = _DECODER.raw_decode(buffer, at)
        except (ValueError, RecursionError) as error:
            if ended or not _is_cut_short(error, buffer):
                line += buffer.count("\n", at, getattr(error, "pos", at))
                raise UserError(f"{text.name}:{line}: {_reason(error)}. Mend the file there.") from error
            buffer, at = buffer[at:], 0
            text.check_size(buffer)
            more = text.read(max(_CHUNK, len(buffer)))
            buffer, ended = buffer + more, not more
        else:
            yield line, _row(value, buffer[at:end])
            at, line = end, line + buffer.count("\n", at, end)


def _is_cut_short(error: Exception, buffer: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(buffer) - _LONGEST_LITERAL
    )
