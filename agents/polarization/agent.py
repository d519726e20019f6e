"""The agent that updates the graph with each document, and refreshes its camps from time to time."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from statistics import median_low

from agents.core.agent import AnalysisAgent
from agents.core.alerts import Alert
from agents.core.documents import Document
from agents.core.events import Corrected, DeleteNotice, DocumentAdded, Forgotten
from agents.core.identity import DAY, stable_id
from agents.core.storage import TableRows
from agents.polarization import camps, tables
from agents.polarization.alerts import AlertWriter
from agents.polarization.camp_alerts import CampAlerts
from agents.polarization.config import PolarizationConfig
from agents.polarization.corrections import GraphCorrections
from agents.polarization.dipole_alerts import DipoleAlerts
from agents.polarization.graph import Graph
from agents.polarization.history import CampHistory
from agents.polarization.network import camp_network
from agents.polarization.pair_alerts import PairAlerts
from agents.polarization.records import FEATURES, sentence_texts
from agents.polarization.tables import ONLY, Clock, Dipole, LedgerEntry, joined, parts
from agents.polarization.tally import FADED, decay
from agents.polarization.topic_scores import Population, populations, score_topics
from stream.agent import Context
from stream.tables import V

CLOCK_RECORDS = 25  # the graph's time is the median time of this many records
EDGES_FOR_EACH_RECORD_BETWEEN_REFRESHES = 30  # which keeps the cost of refreshes constant for a record
# If that makes so many records, and they come within so many seconds, the wait grows by this factor.
FAST_RECORDS, FAST_SECONDS, FAST_FACTOR = 100, 6 * 3600, 3
PRUNE_EVERY = 500  # records
MAX_TOPICS_OF_A_DIPOLE = 40
MAX_HISTORY_POINTS = 120


class PolarizationAgent(AnalysisAgent):
    def __init__(self, context: Context, config: PolarizationConfig) -> None:
        super().__init__(context, config)
        self._resolution = config.graph_resolution
        self._graph = Graph(self.storage, config)
        self._corrections = GraphCorrections(self.storage, self._graph)
        self._clock = self.table(tables.CLOCK).get(ONLY) or Clock()
        self._clock.half_life = self._graph.half_life
        self._past = CampHistory(self.storage, self._clock)
        shared = self.storage, self._graph, self._clock, AlertWriter(self.storage, self._graph, self._clock)
        self._alerts, self._turns, self._moves = (
            DipoleAlerts(*shared),
            PairAlerts(*shared),
            CampAlerts(*shared),
        )
        self._fellowships, self._history = self.table(tables.FELLOWSHIPS), self.table(tables.HISTORY)

    def on_document(self, event: DocumentAdded) -> None:
        graph, clock, document = self._graph, self._clock, event.document
        if event.only_moved:
            if entry := graph.ledger.get(document.ref.key):
                entry.story = event.story.id
                graph.ledger[document.ref.key] = entry
                graph.keep(document)
            return
        features = FEATURES.of(document)
        assert features, "`select` sends no document without features"
        if event.copy_changed:
            graph.articles.drop(document.ref.key, "moved")
            graph.tweets.drop(document.ref.key, "moved")
        if entry := graph.ledger.get(document.ref.key):
            entry.ids, entry.story = graph.linker.identify(features.entities), event.story.id
            graph.ledger[document.ref.key] = entry
            graph.keep(document)
            return
        if not event.copy_changed:
            self._advance_clock(document)
        # One record from far ahead must not age everything that it touches.
        time = min(document.time, clock.now + round(graph.half_life))
        entry = LedgerEntry(
            time=time,
            voice=stable_id(event.voice)[:6],
            url=document.url,
            live=not event.quiet,
            story=event.story.id,
            watches=[watch.id for watch in event.watches],
        )
        faded = document.backfill and decay(clock.now - time, graph.half_life) < FADED
        if event.duplicate_of or event.edit or faded:
            entry.ids = graph.linker.identify(features.entities)
        else:
            entry.counted = features.without(set(event.boilerplate))
        held = []
        if features.entities:
            texts = sentence_texts(document)
            self._corrections.withhold(document.ref.key, entry, texts)
            held = graph.add(document.ref, entry, texts)
            graph.keep(document)
        if not event.quiet:
            clock.may_alert, clock.latest = True, document.time
            self._raise(chain(self._turns.review(held, time), self._moves.review(held)))
        if clock.records % PRUNE_EVERY == 0:
            graph.pairs.drop_stale(clock.now, graph.half_life)
            graph.linker.drop_stale(clock.now, graph.half_life)
        # A reprint that became the original is counted twice until the former original is taken back.
        self._end_record(later=event.copy_changed and not event.duplicate_of)

    def on_correction(self, event: Corrected) -> None:
        self._corrections.apply(event.correction, self._clock.now)
        self._end_record(at_once=True)

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        if self._graph.forgot:
            departed = set(self._graph.linker.departed)
            members = (member for camp in self._fellowships.values() for member in camp.members)
            self._end_record(at_once=bool(departed) and not departed.isdisjoint(members))

    def _advance_clock(self, document: Document) -> None:
        """Once live news has arrived, a backfill no longer moves the time."""
        clock = self._clock
        clock.records += 1
        if not (clock.live or document.backfill):
            clock.live, clock.recent = True, []
        if not (clock.live and document.backfill):
            clock.recent = [*clock.recent[1 - CLOCK_RECORDS :], document.time]
            clock.now = median_low(clock.recent)

    def _end_record(self, *, at_once: bool = False, later: bool = False) -> None:
        """End a record: save the clock, and refresh the camps if that is due."""
        graph, clock = self._graph, self._clock
        self._alerts.drop(graph.linker.departed)
        clock.changed |= graph.changed or bool(graph.linker.departed)
        graph.changed, graph.forgot, graph.linker.departed = False, False, []
        size = len(graph.pairs.rows) + len(graph.stances.rows) // 4
        wait, elapsed = size // EDGES_FOR_EACH_RECORD_BETWEEN_REFRESHES, abs(clock.now - clock.refreshed_at)
        if wait >= FAST_RECORDS and elapsed < FAST_SECONDS:
            wait *= FAST_FACTOR
        due, aged = clock.records - clock.refreshed >= wait, elapsed > graph.half_life / 30
        if at_once or (due and not later and (clock.changed or aged or self._alerts.pending())):
            self._refresh()
        self.table(tables.CLOCK)[ONLY] = clock

    def _refresh(self) -> None:
        graph, clock = self._graph, self._clock
        graph.pairs.drop_faded(clock.now)
        graph.stances.drop_faded(clock.now)
        relations = graph.pairs.relations
        signed = camp_network(graph.pairs.summaries, relations, graph.rules, clock.now, graph.half_life)
        before = {key: self._fellowships[key] for key in sorted(self._fellowships)}
        fellowships = camps.fellowships(signed, relations, before, self._resolution)
        dipoles = sorted(camps.dipoles(signed, fellowships), key=lambda dipole: -dipole.strength)

        @cache
        def stances(fellowship: str) -> dict[str, Population]:
            keys = chain.from_iterable(map(graph.stances.keys_with, fellowships[fellowship].members))
            held = ((parts(key)[0], graph.stances.summaries[key]) for key in keys)
            return populations(held, clock.now, graph.stances.half_life)

        for dipole in dipoles:
            dipole.topics = score_topics(stances(dipole.a), stances(dipole.b))[:MAX_TOPICS_OF_A_DIPOLE]
        holding = {dipole.id: dipole for dipole in dipoles if camps.holds(dipole)}
        _replace(self._fellowships, fellowships)
        _replace(self.table(tables.DIPOLES), holding)
        self._add_history(holding)
        self._past.record(before, fellowships, list(holding.values()))
        self._raise(self._alerts.review(signed, fellowships, dipoles))
        clock.refreshed, clock.refreshed_at = clock.records, clock.now
        clock.changed = clock.may_alert = False

    def _raise(self, alerts: Iterable[Alert]) -> None:
        tweets = self._graph.tweets
        for alert in alerts:
            quoted = (evidence.document.key for evidence in alert.evidence)
            self.alert(alert, {key: tweets[key] for key in quoted if key in tweets})

    def _add_history(self, dipoles: Mapping[str, Dipole]) -> None:
        now = self._clock.now
        for name, dipole in dipoles.items():
            for scored in dipole.topics:
                points = self._history.get(key := joined(scored.topic, name), [])
                if not points or points[-1][1:] != (scored.mu, scored.polarization):
                    other_days = [point for point in points if point[0] // DAY != now // DAY]
                    latest = (now, scored.mu, scored.polarization)
                    self._history[key] = sorted([*other_days[1 - MAX_HISTORY_POINTS :], latest])


def _replace(rows: TableRows[V], wanted: Mapping[str, V]) -> None:
    """Make the table equal to `wanted`, writing only the rows that differ."""
    for key in rows:
        if key not in wanted:
            del rows[key]
    for key, row in wanted.items():
        if rows.get(key) != row:
            rows[key] = row
