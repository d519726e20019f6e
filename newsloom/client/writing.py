"""The methods of a client that change something. All but `publish` return once the change applies."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from agents.core import corrections, topics
from agents.core.errors import InvalidArgument
from agents.core.identity import DocRef
from agents.core.inputs import Feedback, Watch
from agents.core.query import Arg, build
from agents.core.state import StoryId
from agents.core.times import parse_span
from agents.core.watches import AlertOn
from agents.novelty.queries import sentences
from agents.polarization import queries as graph
from agents.stories.tables import WATCHES
from newsloom.client.base import BaseClient, checked
from newsloom.client.checks import resolved
from newsloom.connection import apply
from newsloom.feeds.addresses import feed_url, is_url, with_scheme
from newsloom.files import replacing
from newsloom.queries.service import AddedFeed
from newsloom.queries.watches import WatchId, WatchQuery, watch
from newsloom.readers.files import Source
from newsloom.readers.table_writer import TableFormat
from newsloom.search.query import parsed
from stream.errors import Rejection, UserError

Inputs = Annotated[Iterable[Any] | Mapping[str, Any] | str | PathLike[str], Arg(parsed=True)]
InputKind = Literal["article", "tweet", "reference", "watch", "feedback", "correction"]
DateOrder = Literal["dmy", "mdy"]
Mutable = Literal["story", "source", "entity"]
NewId = Annotated[str | None, Arg("Its name, by default from the query. Naming a watch replaces it.")]
ARCHIVE_HELP = "Start from the retained documents, which raise no alerts."
ALERT_ON_HELP = "Alert on the articles about the subject, or on every mention of it."
Archive = Annotated[bool, Arg(ARCHIVE_HELP)]


class LoadedWatches(Struct):
    added: int
    changed: int
    unchanged: int


class Published(Struct):
    accepted: int
    rejected: int
    undated: int  # had no usable date, so their arrival is used


class WritingClient(BaseClient):
    @checked
    def publish(
        self,
        records: Inputs,
        *,
        kind: InputKind = "article",
        dates: DateOrder | None = None,
        backfill: bool = False,
        fields: dict[str, str] | None = None,
    ) -> Published:
        """Send dictionaries, a DataFrame, files, folders or feed URLs. It returns once Kafka has them.

        `kind` is for records that name none, `dates` says how to read 01/02/2024, and `backfill` marks old
        news, which raises no alerts. `fields` names columns, as in `{"text": "Body"}`.
        `status(wait=...)` waits until the agents have read them.
        """
        from newsloom.client.records import read_records
        from newsloom.readers.columns import checked_fields
        from newsloom.readers.records import Defaults
        from newsloom.readers.tally import Tally

        defaults = Defaults(kind, dates, backfill, checked_fields(fields or {}))
        tally, read = Tally(), read_records(records, defaults, self.reporter.warn)
        self.engine.send(record.input for record in tally.counting(read, self.reporter.warn))
        return Published(tally.kinds.total(), tally.rejected, tally.undated)

    @checked
    def add_watch(
        self,
        query: WatchQuery,
        *,
        id: NewId = None,
        archive: Archive = False,
        alert_on: Annotated[AlertOn, Arg(ALERT_ON_HELP)] = "about",
    ) -> Watch:
        """Follow the articles and tweets that match a query."""
        from agents.intake.instructions import watch_of
        from newsloom.watch_lists import default_id

        parsed(query)
        try:
            name = default_id(query) if id is None else id
            record = watch_of({"id": name, "query": query, "archive": archive, "alert_on": alert_on})
        except Rejection as rejection:
            raise InvalidArgument(f"{rejection}.") from None
        if id is None and (old := self.state.view.get(WATCHES, record.id)) and old.query != record.query:
            raise UserError(
                f"The watch {record.id} already follows {old.query!r}. Give this one another `id` (--id), "
                f"or give the id {record.id} to replace that one."
            )
        apply(self.engine, [record], topics.WATCHES.name)
        return record

    def load_watches(self, file: Source, *, archive: bool = False) -> LoadedWatches:
        """Add or change the watches that a spreadsheet lists: all of them, or none. Other watches stay."""
        from newsloom.watch_lists import read_watches

        listed = [replace(watch, archive=watch.archive or archive) for watch in read_watches(file)]
        stored = {id: build(Watch, row) for id, row in self.state.view.rows(WATCHES)}
        sent = [watch for watch in listed if watch != stored.get(watch.id)]
        apply(self.engine, sent, topics.WATCHES.name)
        added = sum(watch.id not in stored for watch in sent)
        return LoadedWatches(added, len(sent) - added, len(listed) - len(sent))

    def watch_list(self, format: TableFormat = "csv") -> bytes:
        """The watches as the content of a spreadsheet file."""
        from newsloom.watch_lists import write_watches

        return write_watches((row for _, row in self.state.view.rows(WATCHES)), format)

    def save_watches(self, file: str | PathLike[str]) -> None:
        """Write the watches to a .csv or .xlsx file, which `load_watches` reads."""
        if (suffix := Path(file).suffix.lower()) not in (".csv", ".xlsx"):
            raise InvalidArgument("The file's name must end in .csv or .xlsx.")
        with replacing(Path(file)) as written:
            written.write(self.watch_list("csv" if suffix == ".csv" else "xlsx"))

    @checked
    def remove_watch(self, id: WatchId) -> None:
        """Stop a watch, and drop its summary. Its past alerts stay."""
        apply(self.engine, [Watch(id=watch(self.state, id).id, query=None)], topics.WATCHES.name)

    @checked
    def feedback(
        self,
        source: str,
        id: str,
        *,
        sentence: list[int] | int | None = None,
        relevant: bool | None = None,
        novel: bool | None = None,
        sentiment: Literal["positive", "neutral", "negative"] | None = None,
        watch: str | None = None,
        clear: Annotated[bool, Arg("Take back `relevant` and `novel`, where they are not given.")] = False,
    ) -> None:
        """Label some sentences or all, for the story or a watch to learn from, or a tweet's sentiment."""
        ref = self.state.document(DocRef(source, id)).document.ref
        indexes = [sentence] if isinstance(sentence, int) else sentence or []
        labels: dict[Literal["relevant", "novel"], bool | None] = {"relevant": relevant, "novel": novel}
        records = [
            Feedback(document=ref, label=label, value=value, sentence=index, watch=watch)
            for label, value in labels.items()
            for index in list[int | None](indexes) or [None]
            if value is not None or clear
        ]
        records.sort(key=lambda record: record.value is not None)  # what is given has the last word
        if records and set(indexes) - set(
            known := range(len(sentences(self.state, source, id, watch=watch)))
        ):
            raise UserError(f"The document's sentences are numbered 0 to {len(known) - 1}.")
        records += [Feedback(document=ref, label="sentiment", value=sentiment)] if sentiment else []
        if not records:
            raise InvalidArgument("Give `relevant`, `novel`, `sentiment` or `clear`.")
        if sentiment and self.state.document(ref).document.kind != "tweet":
            raise UserError("Only a tweet has a sentiment, and this is an article.")
        apply(self.engine, records, topics.FEEDBACK.name)

    def correct(self, *records: corrections.Correction) -> None:
        """Apply any of the corrections in `agents.core.corrections`. Most have a method of their own."""
        apply(self.engine, [sent for record in records for sent in resolved(self, record)])

    @checked
    def move(self, *, source: str, id: str, to: str | None = None) -> str:
        """Move an article or tweet to another story, or by default to a new one."""
        self.correct(corrections.Move(DocRef(source, id), to or None))
        return self.state.document(DocRef(source, id)).story

    @checked
    def merge(self, story: StoryId, into: StoryId) -> None:
        """Merge one story into another. The old id goes on leading to it."""
        self.correct(corrections.Merge(story, into))

    @checked
    def rename(self, story: StoryId, title: str) -> None:
        """Give a story a title. An empty one brings back its headline."""
        self.correct(corrections.Rename(story, title))

    @checked
    def publisher(self, name: str, sources: list[str]) -> None:
        """Count several sources as one voice."""
        self.correct(corrections.NamePublisher(name, tuple(sources)))

    @checked
    def mute(
        self,
        what: Mutable,
        name: Annotated[str, Arg("A story's id, or a source's or entity's name.")],
        *,
        span: Annotated[str | None, Arg("How long, such as 24h. By default, for good.")] = None,
    ) -> None:
        """Stop the alerts of a story, source or entity. Its state goes on updating."""
        hours = None if span is None else parse_span(span) / 3600
        with suppress(UserError):  # what is not known goes by the name given
            if what == "entity":
                [name] = graph.entity_names(self.state, [graph.find_entity(self.state, name)]).values()
            elif what == "story":
                name = self.state.story(name).id
        self.correct(corrections.Mute(what, name, hours))

    def unmute(self, what: Mutable, name: str) -> None:
        """Lift a mute."""
        self.mute(what, name, span="0h")

    @checked
    def add_feeds(
        self,
        urls: Annotated[list[str], Arg("URLs of feeds, home pages or streams, or OPML files.")],
        *,
        title: Annotated[str, Arg("A name to list it by, in place of the feed's own.")] = "",
        full_text: Annotated[bool, Arg("Fetch the article behind a feed's teaser.")] = False,
        match: Annotated[str, Arg("A query. Only the posts that match it are taken.")] = "",
    ) -> list[AddedFeed]:
        """Add feeds, and try each at once. Adding one again changes its options, and revives a dead one."""
        from agents.intake.instructions import check_feed
        from newsloom.feeds.trial import try_feeds
        from newsloom.readers.opml import read_opml

        named = []
        for name in urls:
            if not is_url(name) and Path(name).exists():
                named += read_opml(Path(name), self.reporter.warn, full_text=full_text)
            else:
                named.append(corrections.AddFeed(feed_url(with_scheme(name)), title, full_text))
        named = [replace(feed, match=match) for feed in named]
        try:
            for feed in named:
                check_feed(feed)
        except Rejection as rejection:
            raise InvalidArgument(f"{rejection}.") from None
        with self.reporter.progress("Trying"):
            tried = try_feeds(named, self.settings)
        self.correct(*(feed for feed, result in tried if result.added))
        return [result for _, result in tried]

    @checked
    def remove_feeds(self, urls: Annotated[list[str], Arg("As added, or as listed.")]) -> int:
        """Stop polling feeds. What they have sent stays."""
        for url in urls:
            if (count := len(resolved(self, corrections.RemoveFeed(url)))) > 1:
                raise UserError(f"{count} feeds are shown as {url}. Give the whole URL, as it was added.")
        self.correct(*map(corrections.RemoveFeed, urls))
        return len(urls)
