"""Opens what users name: a file, an upload or standard input, gzipped or not."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from agents.core.raw_json import JsonObject
from stream.errors import UserError

STANDARD_INPUT = "-"
MAX_VALUE_CHARACTERS = 64 * 2**20  # of a line, an element of an array, or a file that is one document
MAX_UPLOAD_BYTES = 2**28  # once unpacked
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Unreadable:
    """A part of a file that cannot be read as a row. What follows it can still be read."""

    text: str
    reason: str
    private: bool = False  # the text around it shows that it is a private post

    @property
    def bytes(self) -> bytes:
        return original_bytes(self.text)


@dataclass(frozen=True)
class Upload:
    """A file that arrived as bytes. Its name serves in messages, and as a hint of the format."""

    name: str
    content: bytes = field(repr=False)


Source = str | Path | Upload
Numbered = Iterator[tuple[int, JsonObject | Unreadable]]  # each with the line on which it starts
Placed = Iterator[tuple[str, JsonObject | Unreadable]]  # each with its place, such as "file.csv:12"


def placed(rows: Numbered, name: str) -> Placed:
    return ((f"{name}:{line}", row) for line, row in rows)


def short_name(source: Source) -> str:
    name = Path(source.name if isinstance(source, Upload) else source).name
    return "stdin" if source == STANDARD_INPUT else original_bytes(name).decode(errors="replace")


def size_of(source: Source) -> int:
    """The size of a file on disk. For a pipe or an upload it is 0."""
    on_disk = not isinstance(source, Upload) and source != STANDARD_INPUT
    return path.stat().st_size if on_disk and (path := Path(str(source))).is_file() else 0


def suffix_of(source: Source) -> str:
    return Path(short_name(source).lower().removesuffix(".gz")).suffix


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
def open_bytes(source: Source) -> Iterator[BinaryIO]:
    """A stream that has `peek`."""
    name = source.name if isinstance(source, Upload) else source
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if source == STANDARD_INPUT else stack.enter_context(_open(source))
            if raw.peek(2).startswith(b"\x1f\x8b"):
                raw = stack.enter_context(gzip.open(raw))
                if isinstance(source, Upload):
                    if raw.seek(MAX_UPLOAD_BYTES + 1) > MAX_UPLOAD_BYTES:
                        raise UserError(
                            f"{name} unpacks to over {MAX_UPLOAD_BYTES // 2**20} MB. Send it in parts."
                        )
                    raw.seek(0)
            yield raw
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{name} is a broken or incomplete gzip file: {error}.") from error
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from error


def _open(source: Source) -> BinaryIO:
    return (
        io.BufferedReader(io.BytesIO(source.content))
        if isinstance(source, Upload)
        else Path(source).open("rb")
    )


def whole_document(raw: BinaryIO, name: str) -> bytes:
    content = raw.read(MAX_VALUE_CHARACTERS)
    if len(content) >= MAX_VALUE_CHARACTERS:
        raise UserError(f"{name} is one document of over {MAX_VALUE_CHARACTERS // 2**20} MB. Split it.")
    return content


@contextmanager
def text_of(raw: Any, name: str) -> Iterator[TextIO]:
    if raw.peek(4).startswith(_OLD_OFFICE):
        raise UserError(f"{name} is in an old Office format, or has a password. Save it as .xlsx or CSV.")
    if b"\0" in raw.peek(8)[:8]:
        raise UserError(f"{name} is not UTF-8 text. Unpack it, or save it as UTF-8 CSV or JSON Lines.")
    text = as_text(raw)
    try:
        yield text
    finally:
        text.detach()  # or it would close standard input


@contextmanager
def open_text(source: Source) -> Iterator[TextIO]:
    with open_bytes(source) as raw, text_of(raw, short_name(source)) as text:
        yield text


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
