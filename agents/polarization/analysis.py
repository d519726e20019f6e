"""Polarization: a signed graph of who backs or attacks whom, with its camps."""

from msgspec import structs

from agents.core.analysis import Analysis, single_partition
from agents.core.corrections import GraphCorrection
from agents.core.documents import Sentence
from agents.core.events import Corrected, DocumentAdded, Event
from agents.polarization import detail_queries, history_queries, queries, tables
from agents.polarization.annotation import annotate
from agents.polarization.config import PolarizationConfig
from agents.polarization.records import FEATURES, HEADLINE


def select(event: Event) -> Event | None:
    """Selects the graph's corrections, and documents with only the sentences that it may quote."""
    match event:
        case DocumentAdded(only_moved=True):
            return event.cut([], features={})
        case DocumentAdded(document=document) if features := FEATURES.of(document):
            quoted = features.sentences() - set(event.boilerplate)
            cut = event.cut(
                [Sentence(s.text if i in quoted else "") for i, s in enumerate(document.sentences)]
            )
            if document.title and HEADLINE in quoted:
                cut.document.title = Sentence(document.title.text)
            cut.watches = [structs.replace(w, terms=[], mentions=[]) for w in event.matches if w.alerts]
            return cut
        case Corrected() if isinstance(event.correction, GraphCorrection):
            return event
    return None


POLARIZATION = Analysis(
    name="polarization",
    agent="agents.polarization.agent:PolarizationAgent",
    extract="agents.polarization.features:extract",
    text_only=True,
    annotate=annotate,
    select=select,
    key=single_partition,
    alert_kinds=["polarization"],
    cost=4,
    tables=tables.ALL,
    queries=[*queries.ALL, *detail_queries.ALL, *history_queries.ALL],
    config=PolarizationConfig,
)
