"""Reads the files, folders and URLs that a user names into input records."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agents.core.corrections import AddFeed
from newsloom.feeds.addresses import feed_url, is_url
from newsloom.readers.files import STANDARD_INPUT, Text, open_text, short_name, suffix_of
from newsloom.readers.formats import SUFFIXES, rows_of
from newsloom.readers.opml import is_opml, read_opml
from newsloom.readers.records import Checked, Defaults, records_of
from newsloom.settings import load_settings
from stream.errors import UserError
from stream.topics import Input


@dataclass
class Sources:
    """The files and feeds to read, in the order given."""

    items: list["File | AddFeed"] = field(default_factory=list)
    left_out: list[Path] = field(default_factory=list)  # files in folders that are of no known format

    @property
    def feeds(self) -> list[AddFeed]:
        return [item for item in self.items if isinstance(item, AddFeed)]


@dataclass(frozen=True)
class File:
    path: str
    name: str  # within the folder that was named


Report = Callable[[str], None]


def read_inputs(
    names: Iterable[str], defaults: Defaults | None = None, report: Report = lambda _: None
) -> Iterator[Input]:
    """Stream the records of files, folders, `-` and URLs. Raises `UserError` for an unreadable one."""
    return (checked.input for checked in read_sources(find_sources(names), defaults or Defaults(), report))


def find_sources(names: Iterable[str], *, full_text: bool = False) -> Sources:
    """Expand names into files and feeds. One `UserError` lists all missing files, before any is read."""
    sources, faults = Sources(), []
    for name in names:
        path = Path(name)
        if name == STANDARD_INPUT:
            sources.items.append(File(name, short_name(name)))
        elif is_url(name):
            sources.items.append(AddFeed(feed_url(name), full_text=full_text))
        elif not name or not path.exists():
            faults.append(f"There is no file or folder {name}.")
        elif not os.access(path, os.R_OK):
            faults.append(f"You may not read {name}.")
        elif path.is_dir():
            if not _add_folder(path, sources):
                faults.append(f"The folder {name} has no file that ends in {', '.join(SUFFIXES)}.")
        elif is_opml(path):
            sources.items += read_opml(path, full_text=full_text)
        else:
            sources.items.append(File(name, short_name(name)))
    if faults:
        raise UserError(" ".join(faults))
    return sources


def read_sources(
    sources: Sources,
    defaults: Defaults,
    report: Report,
    on_failure: Callable[[UserError], None] | None = None,
) -> Iterator[Checked]:
    """Stream the records, and `report` what is skipped. Errors go to `on_failure`, or else are raised."""
    if left_out := sources.left_out:
        report(f"Left out, being of no known format: {len(left_out):,}, such as {left_out[0]}.")
    for item in sources.items:
        try:
            if isinstance(item, File):
                yield from _read_file(item, defaults, report)
            else:
                from newsloom.feeds.polling import read_once

                yield from read_once(item, load_settings(), defaults)
        except UserError as error:
            if on_failure is None:
                raise
            on_failure(error)


def _add_folder(folder: Path, sources: Sources) -> bool:
    before = len(sources.items)
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith(".") for part in parts):
            # A list of feeds that happens to lie there must not make the command call out.
            if suffix_of(path) in SUFFIXES and not is_opml(path):
                sources.items.append(File(str(path), "/".join(map(short_name, parts))))
            else:
                sources.left_out.append(path)
    return len(sources.items) > before


def _read_file(file: File, defaults: Defaults, report: Report) -> Iterator[Checked]:
    empty, first = 0, ""
    with open_text(file.path) as stream:
        for line, row in rows_of(Text(stream, file.name), suffix_of(file.path)):
            place = f"{file.name}:{line}"
            records = list(records_of(row, place, defaults))
            if not records:
                empty, first = empty + 1, first or place
            yield from records
    if empty:
        report(f"Passed over, being private or holding no post: {empty:,}, such as {first}.")
