"""Streams the objects of JSON Lines, of JSON arrays and of indented JSON."""

import re
from dataclasses import replace

from agents.core.raw_json import STREAM_DECODER, JSONDecodeError, JsonObject, loads
from agents.intake.privacy import looks_private
from newsloom.readers.files import NOT_UTF8, Numbered, Text, Unreadable, is_utf8
from stream.errors import UserError

_MOST_BROKEN_LINES = 1_000
_CHUNK = 2**16
_BETWEEN_OBJECTS = re.compile(r"[\s,`\[\]\ufeff]*")
_LONGEST_LITERAL = len(r"\ud83d\ude00")


def json_rows(text: Text) -> Numbered:
    while text.opening(2) in ("//", "``"):  # a comment, or the fence of a block copied from Markdown
        next_nonblank_line(text)
    return _values(text) if text.opening(1) == "[" or _is_indented(text) else _lines(text)


def _is_indented(text: Text) -> bool:
    """Whether the first object runs over several lines, rather than being a broken line."""
    first = next_nonblank_line(text)
    if isinstance(parsed_line(first), dict):
        text.unread(first)
        return False
    second = next_nonblank_line(text)
    text.unread(first + second)
    continues = second.lstrip().startswith(('"', "}")) or first.rstrip().endswith("[")
    return first.lstrip().startswith("{") and continues


def next_nonblank_line(text: Text) -> str:
    lines = [text.readline()]
    while lines[-1].isspace():
        lines.append(text.readline())
    return "".join(lines)


def _lines(text: Text) -> Numbered:
    """Stream JSON Lines. Adjacent broken lines may be one object, so all are private if any is."""
    broken: list[tuple[int, Unreadable]] = []
    while True:
        number, line = text.line, text.readline()
        if broken and (not line or line.startswith("{") or len(broken) == _MOST_BROKEN_LINES):
            private = looks_private("".join(row.text for _, row in broken))
            yield from ((at, replace(row, private=private)) for at, row in broken)
            broken = []
        if not line:
            return
        if line.strip() not in ("", "```"):
            row = parsed_line(line)
            if isinstance(row, Unreadable):
                broken.append((number, row))
            else:
                yield number, row


def parsed_line(line: str) -> JsonObject | Unreadable:
    line = line.strip().lstrip("\ufeff")  # joined files have a byte order mark in the middle
    try:
        return _row(loads(line.removesuffix(",")), line)
    except (ValueError, RecursionError) as error:
        return Unreadable(line, _reason(error))


def _row(value: object, source: str) -> JsonObject | Unreadable:
    if not is_utf8(source):
        return Unreadable(source, NOT_UTF8)
    return value if isinstance(value, dict) else Unreadable(source, "it is not a JSON object")


def _reason(error: Exception) -> str:
    if isinstance(error, JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "it is nested too deeply" if isinstance(error, RecursionError) else "it has an overlong number"


def _values(text: Text) -> Numbered:
    """Stream the objects of an array or of indented JSON, holding only one in memory at a time."""
    buffer, at, line, open_arrays, ended = "", 0, text.line, 0, False
    margin = ""  # the line break and indentation before the next value, if it starts a line
    while True:
        between = _BETWEEN_OBJECTS.match(buffer, at)
        assert between
        open_arrays += between[0].count("[") - between[0].count("]")
        at, line = between.end(), line + between[0].count("\n")
        _, line_break, indent = (margin + between[0]).rpartition("\n")
        margin = line_break and line_break + indent
        if ended and at == len(buffer):
            if open_arrays > 0:
                raise UserError(f"{text.name}:{line}: the JSON array never ends. The file is cut short.")
            return
        try:
            value, end = STREAM_DECODER.raw_decode(buffer, at)
        except (ValueError, RecursionError) as error:
            broken = ended or not _is_cut_short(error, buffer)
            end = _end_of_broken(buffer, at, margin, ended) if broken and margin else -1
            place = line + buffer.count("\n", at, getattr(error, "pos", at))
            if end >= 0:
                yield place, Unreadable(buffer[at:end].rstrip().removesuffix(","), _reason(error))
            elif ended or (broken and not margin):
                raise UserError(
                    f"{text.name}:{place}: {_reason(error)}, and the rest of the file was not read."
                ) from error
            else:
                buffer, at = buffer[at:], 0
                text.check_size(buffer)
                more = text.read(max(_CHUNK, len(buffer)))
                buffer, ended = buffer + more, not more
                continue
        else:
            yield line, _row(value, buffer[at:end])
        at, line, margin = end, line + buffer.count("\n", at, end), ""


def _end_of_broken(buffer: str, at: int, margin: str, ended: bool) -> int:
    """Find a broken value's end: the next object at its indentation, the array's end, or else -1."""
    end = buffer.find(margin + "{", at)
    return buffer.rfind("]", at) if end < 0 and ended and buffer.rstrip().endswith("]") else end


def _is_cut_short(error: Exception, buffer: str) -> bool:
    return isinstance(error, JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos >= len(buffer) - _LONGEST_LITERAL
    )
