"""Opens what users name: a file or standard input, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from agents.core.raw_json import JsonObject
from stream.errors import UserError

STANDARD_INPUT = "-"
MAX_VALUE_CHARACTERS = 64 * 2**20  # of a line, an element of an array, or a file that is one document
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8"


@dataclass(frozen=True)
class Unreadable:
    """A part of a file that cannot be read as a row. What follows it can still be read."""

    text: str
    reason: str
    private: bool = False  # the text around it shows that it is a private post

    @property
    def bytes(self) -> bytes:
        return original_bytes(self.text)


Numbered = Iterator[tuple[int, JsonObject | Unreadable]]  # each with the line on which it starts


def short_name(path: str | Path) -> str:
    return "stdin" if path == STANDARD_INPUT else original_bytes(Path(path).name).decode(errors="replace")


def suffix_of(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def original_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def is_utf8(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def as_text(raw: BinaryIO) -> "io.TextIOWrapper[BinaryIO]":
    """Bytes that are not UTF-8 become lone surrogates, so that one bad line costs no other."""
    return io.TextIOWrapper(raw, "utf-8-sig", "surrogateescape")


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    try:
        with ExitStack() as stack:
            raw: Any = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(Path(path).open("rb"))
            )
            if raw.peek(2).startswith(b"\x1f\x8b"):
                raw = stack.enter_context(gzip.open(raw))
            if b"\0" in raw.peek(8)[:8]:
                raise UserError(
                    f"{path} is not UTF-8 text. Unpack it, or save it as UTF-8 CSV or JSON Lines."
                )
            text = as_text(raw)
            stack.callback(text.detach)  # or it would close standard input
            yield text
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{path} is a broken or incomplete gzip file: {error}.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


class Text:
    """A stream of text that counts its lines, and into which text can be pushed back."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.name, self._stream, self._ahead = name, stream, io.StringIO()
        self.line = 1  # of the next character

    def read(self, size: int) -> str:
        return self._counted(self._ahead.read(size) or self._stream.read(size))

    def readline(self) -> str:
        line = self._ahead.readline()
        if not line.endswith("\n"):
            line += self._stream.readline(MAX_VALUE_CHARACTERS)
        self.check_size(line)
        return self._counted(line)

    def rest(self) -> str:
        text = self._ahead.read() + self._stream.read(MAX_VALUE_CHARACTERS)
        self.check_size(text)
        return self._counted(text)

    def unread(self, text: str) -> None:
        self._ahead = io.StringIO(text + self._ahead.read())
        self.line -= text.count("\n")

    def opening(self, length: int) -> str:
        """The next characters that are not white space, without taking anything. Fewer at the end."""
        taken, found = [], ""
        while len(found) < length and (character := self.read(1)):
            taken.append(character)
            found += character.strip()
        self.unread("".join(taken))
        return found

    def check_size(self, value: str) -> None:
        if len(value) >= MAX_VALUE_CHARACTERS:
            raise UserError(
                f"{self.name} has a line or value of over {MAX_VALUE_CHARACTERS // 2**20} MB. "
                "Save it as JSON Lines, with one record a line."
            )

    def _counted(self, text: str) -> str:
        self.line += text.count("\n")
        return text
