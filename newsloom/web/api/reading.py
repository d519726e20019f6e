"""The routes that are a method of `Client` and nothing more."""

from fastapi import APIRouter

from agents.credibility.factors import CAVEAT
from newsloom.client import ADDED_QUERIES, Client
from newsloom.web.routes import route

ROUTERS = alerts, stories, documents, watches, chains, sources, graph, service = [
    APIRouter(tags=[tag]) for tag in "Alerts Stories Documents Watches Chains Sources Graph Service".split()
]

route(alerts, "/alerts", Client.alert_page, "list_alerts")
route(alerts, "/alerts/kinds", Client.alert_kinds, "list_alert_kinds", paged=False)
route(stories, "/stories", Client.stories, "list_stories")
route(stories, "/developments", Client.developments, "list_developments")
route(stories, "/development", Client.development, "show_development")
route(stories, "/facts", Client.facts, "list_facts", paged=False)
route(stories, "/disputes", Client.disputes, "list_disputes", paged=False)
route(stories, "/findings", Client.findings, "list_findings")
route(documents, "/documents", Client.documents, "list_documents")
route(documents, "/document", Client.document, "show_document")
route(documents, "/document/labels", Client.labels, "list_labels", paged=False)
route(documents, "/document/forget_preview", Client.preview_forget, "preview_forget")
route(documents, "/search", Client.search, "search", threads="searching", aliases={"query": "q"})
route(watches, "/watches", Client.watches, "list_watches")
route(watches, "/watch", Client.watch, "show_watch")
route(
    watches,
    "/watches/preview",
    Client.preview_watch,
    "preview_watch",
    threads="computing",
    defaults={"latest": 1000},
)
route(chains, "/chains/connect", Client.chain_connect, "connect", threads="computing", paged=False)
route(
    chains,
    "/chains/score",
    Client.chain_score,
    "score",
    threads="computing",
    paged=False,
    aliases={"articles": "article"},
)
route(
    chains, "/chains/suggest", Client.chain_suggest, "suggest", threads="computing", paged=False, max_limit=20
)
route(sources, "/sources", Client.sources, "list_sources", note=CAVEAT)
route(sources, "/source", Client.source, "show_source")
route(graph, "/graph/core", Client.graph_core, "core")
route(graph, "/graph/entities", Client.graph_entities, "list_entities")
route(graph, "/graph/entity", Client.graph_entity, "show_entity")
route(graph, "/graph/edges", Client.graph_edges, "list_edges")
route(graph, "/graph/edge", Client.graph_edge, "show_edge")
route(graph, "/graph/fellowships", Client.graph_fellowships, "list_fellowships")
route(graph, "/graph/dipoles", Client.graph_dipoles, "list_dipoles")
route(graph, "/graph/history", Client.graph_history, "show_history")
route(graph, "/graph/changes", Client.graph_changes, "show_changes")
route(graph, "/graph/topic", Client.graph_topic, "show_topic")
route(graph, "/graph/story", Client.graph_story, "story_camps")
route(graph, "/graph/sources", Client.graph_sources, "source_topics")
route(service, "/webhooks", Client.webhooks, "list_webhooks")
route(service, "/deliveries/failed", Client.failed_deliveries, "list_failed_deliveries")
route(service, "/rejected", Client.rejected_previews, "list_rejected")
route(service, "/rejected/record", Client.rejected_record, "show_rejected")
route(service, "/corrections", Client.corrections, "list_corrections")
route(service, "/mutes", Client.mutes, "list_mutes")
route(service, "/languages", Client.languages, "list_languages")
route(
    graph,
    "/languages/coverage",
    Client.entity_languages,
    "entity_languages",
    threads="searching",
    paged=False,
)

ROUTERS.append(added := APIRouter(tags=["Added analyses"]))
for method in ADDED_QUERIES:
    route(added, f"/query/{method.__name__}", method, f"query_{method.__name__}")
