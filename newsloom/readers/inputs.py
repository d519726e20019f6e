"""Reads the files, folders and URLs that a user names into input records."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agents.core.corrections import AddFeed
from newsloom.feeds.addresses import feed_url, is_url, redacted
from newsloom.readers.columns import Columns
from newsloom.readers.files import STANDARD_INPUT, Source, short_name, size_of, suffix_of
from newsloom.readers.formats import SUFFIXES, file_rows
from newsloom.readers.identities import Identities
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
    notes: list[str] = field(default_factory=list)

    @property
    def feeds(self) -> list[AddFeed]:
        return [item for item in self.items if isinstance(item, AddFeed)]

    @property
    def size(self) -> int | None:
        """The bytes to read, unless a feed or a pipe leaves that unknown."""
        sizes = [size_of(item.source) if isinstance(item, File) else 0 for item in self.items]
        return sum(sizes) if all(sizes) else None


@dataclass(frozen=True)
class File:
    source: Source
    name: str  # within the folder that was named
    folder: str = ""  # the one that was named, if the file was not


class NoRecords(UserError):
    """An input that was read to its end, and gave nothing."""


def file_of(source: Source) -> File:
    return File(source, short_name(source))


Report = Callable[[str], None]


def read_inputs(
    names: Iterable[str],
    defaults: Defaults | None = None,
    report: Report = lambda _: None,
    on_failure: Callable[[UserError], None] | None = None,
) -> Iterator[Input]:
    """Stream the records of files, folders, `-` and URLs. Raises `UserError` for an unreadable one."""
    records = read_sources(find_sources(names), defaults or Defaults(), report, on_failure)
    return (checked.input for checked in records)


def find_sources(names: Iterable[str], *, full_text: bool = False) -> Sources:
    """Expand names into files and feeds. One `UserError` lists all missing files, before any is read."""
    sources, faults = Sources(), []
    for name in names:
        if name == STANDARD_INPUT:
            sources.items.append(file_of(name))
        elif is_url(name):
            sources.items.append(AddFeed(feed_url(name), full_text=full_text))
        elif not name or not (path := Path(name)).exists():
            faults.append(f"There is no file or folder {name}.")
        elif not os.access(path, os.R_OK):
            faults.append(f"You may not read {name}.")
        elif path.is_dir():
            if not _add_folder(path, sources):
                faults.append(f"The folder {name} has no file that ends in {', '.join(SUFFIXES)}.")
        elif is_opml(path):
            sources.items += read_opml(path, sources.notes.append, full_text=full_text)
        else:
            sources.items.append(file_of(name))
    if faults:
        raise UserError(" ".join(faults))
    return sources


def read_sources(
    sources: Sources,
    defaults: Defaults,
    report: Report,
    on_failure: Callable[[UserError], None] | None = None,
    *,
    show_columns: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> Iterator[Checked]:
    """Stream the records, and `report` what is skipped.

    Errors go to `on_failure`. Without it they are raised, but an input that gives nothing is only reported.
    """
    if left_out := sources.left_out:
        report(f"Left out, being of no known format: {len(left_out):,}, such as {left_out[0]}.")
    for note in sources.notes:
        report(note)
    barren = {item.folder: None for item in sources.items if isinstance(item, File) and item.folder}
    for item in sources.items:
        folder = item.folder if isinstance(item, File) else ""
        try:
            if isinstance(item, File):
                columns = Columns(item.name, defaults, noting=show_columns)
                yield from read_file(item, defaults, report, columns, advance)
                for line in columns.in_words() if show_columns else ():
                    report(line)
            else:
                yield from _read_feed(item, defaults)
            barren.pop(folder, None)
        except NoRecords as error:
            on_failure(error) if on_failure and not folder else report(str(error))
        except UserError as error:
            if on_failure is None:
                raise
            on_failure(error)
    for folder in barren:
        if on_failure:
            on_failure(NoRecords(f"No file in the folder {folder} gave a record."))


def _add_folder(folder: Path, sources: Sources) -> bool:
    before = len(sources.items)
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part.startswith(".") for part in parts):
            # A list of feeds that happens to lie there must not make the command call out.
            if suffix_of(path) in SUFFIXES and not is_opml(path):
                sources.items.append(File(str(path), "/".join(map(short_name, parts)), str(folder)))
            else:
                sources.left_out.append(path)
    return len(sources.items) > before


def read_file(
    file: File,
    defaults: Defaults,
    report: Report,
    columns: Columns,
    advance: Callable[[int], None] = lambda _: None,
) -> Iterator[Checked]:
    """Stream a file's records. Raises `NoRecords` at its end if none was good."""
    passed, first_passed, good, fault = 0, "", False, ""
    identities = Identities()
    for place, row in file_rows(file.source, file.name, columns, report, advance):
        records = list(records_of(row, place, defaults, identities))
        if not records:
            passed, first_passed = passed + 1, first_passed or place
        for record in records:
            good = good or not record.reason
            fault = fault or f"all were rejected. At {place}, {record.reason}"
            yield record
    if passed:
        report(f"Passed over, being private or holding no post: {passed:,}, such as {first_passed}.")
    if not good:
        why = (
            "all that it holds is private, removed or no post"
            if passed
            else "it is empty, or has only a header"
        )
        raise NoRecords(f"{file.name} gave no record: {fault or why}.")


def _read_feed(feed: AddFeed, defaults: Defaults) -> Iterator[Checked]:
    from newsloom.feeds.polling import read_once

    records = read_once(feed, load_settings(), defaults)
    yield from records
    if all(record.reason for record in records):
        why = f"all were rejected, the first because {records[0].reason}" if records else "it has no entries"
        raise NoRecords(f"{redacted(feed.url)} gave no record: {why}.")
