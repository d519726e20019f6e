"""The file that holds a user's changes to the features, and the changes themselves."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from agents.text.edits import Editor, Edits
from newsloom.readers.files import open_text
from stream.errors import UserError


def load_edits(path: Path | None) -> Edits:
    if path is None:
        return Edits()
    with open_text(path) as file:
        try:
            return msgspec.json.decode(file.read(), type=Edits)
        except ValueError as error:
            raise UserError(f"{path} is not a file from `newsloom opinion features`: {error}.") from error


class EditsFile:
    """A file of changes to the features. A later change to a word overrules an earlier one."""

    def __init__(self, path: Path, lang: str) -> None:
        self._path, self._stems = path, Editor(Edits(), lang).stems
        self.edits = load_edits(path) if path.exists() else Edits()

    def add(self, entries: Sequence[str]) -> None:
        self._clear(entries)
        self.edits.add += entries

    def remove(self, entries: Sequence[str]) -> None:
        self._clear(entries)
        cleared = set(map(self._stems, entries))
        # What was merged into a feature goes with it.
        merged = [entry for entry, into in self.edits.merge.items() if self._stems(into) in cleared]
        self._clear(merged)
        self.edits.remove += [*entries, *merged]

    def merge(self, entries: Sequence[str], into: str) -> None:
        self._clear([*entries, into])
        cleared = set(map(self._stems, entries))
        followers = [entry for entry, old in self.edits.merge.items() if self._stems(old) in cleared]
        self.edits.merge |= dict.fromkeys([*followers, *entries], into)

    def save(self) -> None:
        self._path.write_bytes(msgspec.json.format(msgspec.json.encode(self.edits)) + b"\n")

    def _clear(self, entries: Sequence[str]) -> None:
        for entry in entries:
            if not self._stems(entry):
                raise UserError(f"{entry!r} holds no word, so it cannot be a feature.")
        cleared, edits = set(map(self._stems, entries)), self.edits
        edits.add = [entry for entry in edits.add if self._stems(entry) not in cleared]
        edits.remove = [entry for entry in edits.remove if self._stems(entry) not in cleared]
        edits.merge = {entry: to for entry, to in edits.merge.items() if self._stems(entry) not in cleared}
