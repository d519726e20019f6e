"""Finds every method of `Client`, route and command, and the arguments to call each with.

Whatever is not listed here as something other than a query is called, so a new one cannot be left out.
"""

import inspect
from collections import Counter
from datetime import datetime, timedelta

import typer

from agents.core.identity import DocRef
from agents.core.stories import DOCUMENTS
from agents.polarization.tables import TOPICS
from newsloom.cli import app
from newsloom.client import Client

PAGE = 50  # asked of a method that would otherwise give the whole archive
WATCHES = ("Trump", "Biden", "Pelosi")
SEARCHES = ("the", '"white house" AND (ukraine OR china) NOT tariffs', "senate NEAR/5 investigat*")
# These change the service, run it, or work on files.
NOT_QUERIES = {
    "method": """add_feeds add_watch close correct export feedback forget hide_entity load_actors load_sources
        load_watches mark_read merge merge_entity move mute publish publisher reject_edge reject_evidence
        remove_feeds remove_watch rename rename_entity resend_deliveries resend_rejected save_watches
        search_index set_entity_type split_entity test_delivery undo unmute withdraw_reference
        doctor raise_partitions topics""",
    "route": "/api/alerts/stream /api/checks /api/topics",
    "command": """analyze backup chain.score correct deliveries.resend deliveries.test demo doctor evaluate
        export feedback feeds.add feeds.remove forget graph.export languages.disable languages.enable
        mark-read mcp mute opinion partitions publish rejected.resend restore serve sources.load topics
        unmute up watch.load watch.remove watch.save worker""",
}
# These give a whole table, and so take time in proportion to it.
WHOLE_TABLES = {"alerts", "graph", "graph_edges", "/api/graph"}


class Examples:
    """Arguments, by name: the largest story, the busiest sources, the most mentioned entities, and so on."""

    def __init__(self, client: Client) -> None:
        story = client.stories(order="size", limit=1)[0].id
        latest, *_, earliest = client.documents(story=story)
        oldest, *_, newest = refs = [DocRef.from_key(key) for key in client.state.view.keys(DOCUMENTS)]
        sources = [source for source, _ in Counter(ref.source for ref in refs).most_common(2)]
        names = [entity.name for entity in client.graph_entities(limit=2)]
        top = [development.id for development in client.developments(limit=20)]
        now = datetime.fromisoformat(client.documents(limit=1)[0].published_at)
        self._common = {
            "story": story,
            "source": latest.source,
            "id": latest.id,
            "ids": top,
            "column": "leaning",
            "watch": WATCHES[0],
            "watches": list(WATCHES),
            "query": WATCHES[0],
            "words": WATCHES[0],
            "name": names[0],
            "a": names[0],
            "b": names[1],
            "since": str(now - timedelta(30))[:10],
            **{name: [earliest.id, latest.id] for name in ("articles", "article")},
        }
        topic = max(dict(client.state.view.rows(TOPICS)).values(), key=lambda row: row.observations).label
        # The first entry that is a part of a call's name applies to it.
        self._own = {
            "cards": {"id": top},
            "story": {"id": story},
            "development": {"id": top[0]},
            "rejected": {"id": client.rejected()[0].id},
            "report": {"watch": list(WATCHES)},
            "watch": {"id": WATCHES[0]},
            "connect": {"a": oldest.id, "b": newest.id},
            "topic": {"name": topic},
            "graph": {},
            "source": {"name": sources[0]},
        }
        self._groups = {"a": sources[:1], "b": sources[1:]}
        self._yesterday = str(now - timedelta(1))[:10]

    def of(self, call: str, required: list[str]) -> list[dict]:
        """The arguments for each time that it is called."""
        own = next((given for part, given in self._own.items() if part in call), {})
        own = self._groups if "graph" in call and "sources" in call else own
        given = {name: (self._common | own)[name] for name in required}
        if call.endswith("search"):
            return [{"q" if "/" in call else "query": query} for query in SEARCHES]
        if call.endswith("digest"):
            return [{"since": self._yesterday}]
        if "graph" in call and call.endswith(("core", "overview")):
            return [given, {"on": self._common["since"]}]
        if call.endswith("page") and "alert" in call:
            return [given, {"story": self._common["story"]}]
        return [given | {"preview": True} if call == "watch add" else given]


def methods(examples: Examples):
    """Each name with its arguments."""
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if not name.startswith("_") and _is_query("method", name):
            taken = dict(list(inspect.signature(method).parameters.items())[1:])
            required = [key for key, parameter in taken.items() if parameter.default is parameter.empty]
            unlimited = "limit" in taken and taken["limit"].default is None
            page = {"limit": PAGE} if unlimited and name not in WHOLE_TABLES else {}
            yield from ((name, given | page) for given in examples.of(name, required))


def routes(examples: Examples, openapi: dict):
    for path, operations in openapi["paths"].items():
        if "get" in operations and _is_query("route", path):
            required = [each["name"] for each in operations["get"].get("parameters", ()) if each["required"]]
            yield from ((path, given) for given in examples.of(path, required))


def commands(examples: Examples, command=None, words=()):
    """Each name with the words that follow it."""
    command, name = command or typer.main.get_command(app), " ".join(words)
    if not _is_query("command", ".".join(words)):
        return
    if not hasattr(command, "commands") or command.invoke_without_command:
        taken = {parameter.name: parameter for parameter in command.params}
        for given in examples.of(name, [key for key, parameter in taken.items() if parameter.required]):
            yield name, [word for key, value in given.items() for word in _words(taken[key], value)]
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(examples, inner, (*words, word))


def _words(parameter, value):
    option = parameter.opts[:1] if parameter.param_type_name == "option" else []
    if value is True:
        return option
    return [word for each in (value if isinstance(value, list) else [value]) for word in (*option, each)]


def _is_query(kind: str, name: str) -> bool:
    return name not in NOT_QUERIES[kind].split()
