"""`Client` and `analyze`. The command line, the HTTP API and the exports are built on them."""

import time
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import structs

from agents.alerts import queries as alert_queries
from agents.alerts.queries import About, AlertFilter, Kinds, Score
from agents.core.corrections import Forget
from agents.core.identity import REFERENCE_SOURCE
from agents.core.plugins import PluginError
from agents.core.query import Arg, Offset, OptionalLimit
from agents.core.stories import Kind
from agents.core.times import Time, parse_time, parse_zone
from agents.credibility import source_queries
from agents.depth import queries as depth
from agents.developments import queries as development_queries
from agents.disputes import queries as dispute_queries
from agents.facts import queries as fact_queries
from agents.intake import queries as intake_queries
from agents.intake.queries import LanguageModel, languages
from agents.novelty import queries as novelty
from agents.polarization import detail_queries, history_queries
from agents.polarization import queries as polarization
from agents.registry import ADDED, ALERT_KINDS
from newsloom.client.administration import AdministeringClient
from newsloom.client.base import BaseClient, checked, query, settings_with
from newsloom.client.correcting import CorrectingClient
from newsloom.client.front_page import FrontPageClient
from newsloom.client.reports import ReportingClient
from newsloom.client.resending import inputs_for
from newsloom.client.subscription import Subscription
from newsloom.client.writing import DateOrder, InputKind, Inputs
from newsloom.digest import briefing
from newsloom.export import export
from newsloom.queries import alerts as alert_pages
from newsloom.queries import chains
from newsloom.queries import documents as document_queries
from newsloom.queries import languages as language_queries
from newsloom.queries import stories as story_queries
from newsloom.queries import watches as watch_queries
from newsloom.queries.service import FeedHealth, WebhookHealth, feed_warnings, feeds
from newsloom.search.hits import Hit, hits, index_path
from newsloom.search.index import SearchIndex
from newsloom.search.query import QUERY_HELP, Search, combined
from newsloom.webhooks.failed import FailedDelivery, failed_deliveries, resend_deliveries
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from stream.engine import Status
from stream.errors import Unavailable

Hook = Annotated[str | None, Arg("Only this endpoint's.")]


class Resent(msgspec.Struct):
    sent: int
    skipped: list[str]  # why each of the others was not sent


class Client(ReportingClient, CorrectingClient, FrontPageClient, AdministeringClient):
    """The running service. Threads may share one client. What goes wrong is a `newsloom.Error`."""

    stories = query(story_queries.stories)
    story = query(story_queries.story)
    brief_story = query(story_queries.brief_story)
    facts = query(fact_queries.facts)
    disputes = query(dispute_queries.disputes)
    developments = query(development_queries.developments)
    development = query(development_queries.development)
    documents = query(document_queries.documents)
    document = query(document_queries.document)
    source_article = query(document_queries.source_article)
    sentences = query(novelty.sentences)
    alerts = query(alert_queries.alerts)
    mutes = query(alert_queries.mutes)
    rejected = query(intake_queries.rejected)
    rejected_record = query(intake_queries.rejected_record)
    rejected_previews = query(intake_queries.rejected_previews)
    alert_page = query(alert_pages.alert_page)
    source_style = query(alert_pages.source_style)
    watches = query(watch_queries.watches)
    watch = query(watch_queries.watch)
    preview_watch = query(watch_queries.preview_watch)
    digest = query(briefing.digest)
    chain_score = query(chains.chain_score)
    chain_connect = query(chains.chain_connect)
    chain_suggest = query(chains.chain_suggest)
    sources = query(source_queries.sources)
    source = query(source_queries.source)
    compare_sources = query(source_queries.compare_sources)
    entity_languages = query(language_queries.entity_languages)
    graph = query(polarization.graph)
    graph_overview = query(polarization.graph_overview)
    graph_core = query(polarization.graph_core)
    graph_entities = query(polarization.graph_entities)
    graph_edges = query(polarization.graph_edges)
    graph_fellowships = query(polarization.graph_fellowships)
    graph_dipoles = query(polarization.graph_dipoles)
    graph_dipole = query(detail_queries.graph_dipole)
    graph_entity = query(detail_queries.graph_entity)
    graph_edge = query(detail_queries.graph_edge)
    graph_history = query(history_queries.graph_history)
    graph_changes = query(history_queries.graph_changes)
    graph_topic = query(detail_queries.graph_topic)
    graph_story = query(detail_queries.graph_story)
    graph_sources = query(detail_queries.graph_sources)
    findings = query(depth.findings)

    @checked
    def alert_kinds(self) -> list[str]:
        """List the kinds of alert that the installed analyses raise."""
        return list(ALERT_KINDS)

    @checked
    def subscribe(
        self,
        *,
        kind: Kinds = None,
        story: str | None = None,
        watch: str | None = None,
        entity: About = None,
        min_score: Score = 0,
        history: bool = False,
        timeout: Annotated[float | None, Arg(least=0)] = None,
    ) -> Subscription:
        """The alerts raised from now on, for a `for` or an `async for` loop.

        With `history`, the stored alerts come first. The loop ends after `timeout` seconds without an alert.
        """
        return Subscription(self, AlertFilter.of(kind, story, watch, min_score, entity), history, timeout)

    @checked
    def search(
        self,
        query: Annotated[str, Arg(QUERY_HELP)] = "",
        *,
        watch: Annotated[str | None, Arg("Matches this watch's query too.")] = None,
        about: Annotated[bool, Arg("Leave out those that mention the subject only in passing.")] = False,
        entity: Annotated[str | None, Arg("Names this person, body or place.", max_length=1000)] = None,
        source: str | None = None,
        lang: str | None = None,
        kind: Kind | None = None,
        since: Time = None,
        until: Time = None,
        timezone: Annotated[str, Arg("For reading `since` and `until`, such as Europe/Paris.")] = "UTC",
        limit: Annotated[int, Arg("How many.", 1, 10_000)] = 20,
        offset: Offset = 0,
    ) -> list[Hit]:
        """Find retained articles and tweets: the best match first, or with no words the newest."""
        zone = parse_zone(timezone)
        start, end = parse_time(since, zone=zone), parse_time(until, whole_day=True, zone=zone)
        watched = [watch_queries.stored_watch(self.state, watch).tree] if watch else []
        tree = combined(query, *watched, entity=entity, source=source, lang=lang, kind=kind)
        return hits(
            self._refreshed_index(), self.engine.view, Search(tree, start, end, zone), limit, offset, about
        )

    @checked
    def forget(self, source: str, id: str | None = None) -> None:
        """Remove a document, or all of a source's, with their reprints. This cannot be undone."""
        self.correct(Forget(source, id))
        if SearchIndex in self._cache or (not self.embedded and index_path(self.settings).exists()):
            self.search_index().refresh()

    @checked
    def withdraw_reference(self, subject: str) -> None:
        """Remove a subject's reference. No page is fetched for it again."""
        self.forget(REFERENCE_SOURCE, subject)

    @checked
    def status(self, *, wait: Annotated[float | None, Arg(least=0)] = None) -> Status:
        """Give health, lag and counts. `wait` first waits up to so many seconds for all input to be read."""
        found = self.engine.status() if wait is None else self._status_once_idle(wait)
        return structs.replace(found, warnings=[*found.warnings, *feed_warnings(self.engine)])

    def _status_once_idle(self, wait: float) -> Status:
        deadline, shown = time.monotonic() + wait, 0
        with self.reporter.progress("Records read") as advance:
            while True:
                try:
                    found = self.engine.status()
                    if not (found.lag or found.problems) or time.monotonic() >= deadline:
                        return found
                    advance(found.agents[0].processed - shown)
                    shown = found.agents[0].processed
                except Unavailable:
                    if time.monotonic() >= deadline:
                        raise
                time.sleep(0.3)

    def export(self, folder: str | PathLike[str]) -> None:
        """Write the output files, such as `stories.jsonl`, into a folder."""
        export(self.state, Path(folder))

    @checked
    def feeds(self) -> list[FeedHealth]:
        """List the feeds and their health, without credentials."""
        return feeds(self.engine)

    @checked
    def webhooks(self) -> list[WebhookHealth]:
        """List the webhook endpoints and how each fares. Only the operator's settings can add one."""
        from newsloom.webhooks.sender import endpoints

        return endpoints(self.engine, self.settings)

    @checked
    def test_delivery(self, name: Annotated[str, Arg("An endpoint's name in the settings.")]) -> None:
        """Send an endpoint a sample now: a fictional alert, or its briefing or report."""
        from newsloom.webhooks.scheduled import send_sample

        send_sample(self, name)

    @checked
    def languages(self) -> list[LanguageModel]:
        """List the languages that have a model, and whether each is in use."""
        return languages(self.settings)

    @checked
    def failed_deliveries(self, *, webhook: Hook = None, limit: OptionalLimit = None) -> list[FailedDelivery]:
        """List the webhook messages that endpoints refused, the latest first."""
        return failed_deliveries(self.engine, webhook, limit)

    @checked
    def resend_deliveries(self, ids: list[str] | None = None, *, webhook: Hook = None) -> int:
        """Queue these refused messages, or all, for the server to send again. Gives their number."""
        return resend_deliveries(self.engine, ids, webhook)

    @checked
    def resend_rejected(self, ids: list[str] | None = None) -> Resent:
        """Send these rejected records, or all, to their agent again, unchanged. None is sent twice."""
        records = self.rejected() if ids is None else [self.rejected_record(id) for id in ids]
        resent, result = self.engine.notes(f"resent:{self.engine.generation}"), Resent(0, [])
        for r in records:
            if r.id in resent:
                result.skipped.append(f"{r.id} has been sent again already.")
            elif r.size > len(r.bytes):
                result.skipped.append(
                    f"{r.id} was too large to keep whole. Publish it again from its source."
                )
            else:
                self.engine.send(inputs_for(r, self.engine))
                resent[r.id] = ""
                result.sent += 1
        return result


def _add_queries() -> list[Callable[..., Any]]:
    """Makes methods of other packages' queries. The built-in ones are written out, for type checkers."""
    methods = []
    for analysis, package in ADDED.items():
        for function in analysis.queries:
            if (name := function.__name__) in {*dir(Client), *BaseClient.__annotations__}:
                raise PluginError(package, f"newsloom's `Client` already has `{name}`. Rename the query")
            methods.append(query(function))
            setattr(Client, name, methods[-1])
    return methods


ADDED_QUERIES = _add_queries()


def analyze(
    records: Inputs = (),
    *,
    kind: InputKind = "article",
    dates: DateOrder | None = None,
    fields: dict[str, str] | None = None,
    workers: int = 1,
    **settings: Any,
) -> Client:
    """Analyse records in this process, with no Kafka, Redis or Java, and give a client for the results.

    `records` is what `Client.publish` takes, and that method adds more later. Other keywords are settings.
    Everything is retained. With several `workers`, a script needs an `if __name__ == "__main__":` guard.
    """
    chosen = settings_with(settings).keeping_everything()
    client = Client(chosen, engine=EmbeddedEngine(topology(chosen), workers=workers))
    client.publish(records, kind=kind, dates=dates, fields=fields)
    return client
