"""Reads texts, labelled or not, from a file of rows or from one folder a class."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agents.intake.fields import usual_fields
from newsloom.readers.files import NOT_UTF8, is_utf8, open_text, short_name
from newsloom.readers.rows import read_rows
from newsloom.wording import counted
from stream.errors import UserError

MAX_LABELS = 50
MAX_TEXT_CHARACTERS = 1_000_000
_LABELS = ("label", "class", "sentiment", "category")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


class Example(NamedTuple):
    place: str
    id: object
    text: str
    label: str  # empty if it has none


def read_examples(source: str) -> Iterator[Example]:
    for example in _in_folder(Path(source)) if Path(source).is_dir() else _in_rows(source):
        if not is_utf8(example.text + example.label):
            raise UserError(f"{example.place}: {NOT_UTF8}.")
        if len(example.text) > MAX_TEXT_CHARACTERS:
            raise UserError(f"{example.place} has over {MAX_TEXT_CHARACTERS:,} characters. Split it up.")
        yield example


def read_labelled(source: str) -> tuple[list[str], list[str]]:
    """Texts and their labels. Labels that differ only in case are one, spelled as it first was."""
    texts, labels, spellings = [], [], dict[str, str]()
    for example in read_examples(source):
        if not example.label:
            raise UserError(
                f"{example.place} has no label. Give each row a `label`, or put each class's files in a "
                "folder of its own."
            )
        texts.append(example.text)
        labels.append(spellings.setdefault(example.label.casefold(), example.label))
    counts = Counter(labels)
    if not 2 <= len(counts) <= MAX_LABELS:
        raise UserError(
            f"{source} has {counted(len(texts), 'text')} with {counted(len(counts), 'label')}. "
            f"There must be from 2 to {MAX_LABELS} labels."
        )
    return texts, labels


def _in_rows(source: str) -> Iterator[Example]:
    for number, (place, row) in enumerate(read_rows(source, ("text", *_LABELS)), 1):
        fields = {key.lower(): value for key, value in row.items()}
        text, name = fields.get("text", usual_fields(row).get("text")), fields.get("id")
        label = next((fields[key] for key in _LABELS if key in fields), None)
        if not isinstance(text, str):
            raise UserError(
                f"{place} has no `text` string, only {', '.join(map(str, row))}. A table's first row must "
                "name its columns."
            )
        if isinstance(label, list | dict):
            raise UserError(f"{place} has several labels, but a text can have only one.")
        shown = "" if label is None else str(label).lower() if isinstance(label, bool) else str(label).strip()
        yield Example(place, str(number) if name in (None, "") else name, text, shown)


def _in_folder(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.rglob("*")):
        parts = [short_name(part) for part in path.relative_to(folder).parts]
        if path.is_file() and not any(part[0] == "." or part.lower() in _SYSTEM_FILES for part in parts):
            with open_text(path) as file:
                text = file.read(MAX_TEXT_CHARACTERS + 1)
            yield Example(str(path), "/".join(parts), text, parts[0] if len(parts) > 1 else "")
