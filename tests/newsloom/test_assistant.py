"""The MCP server, through the SDK's own client."""

import json
import os
import sys

import anyio
import mcp
import pytest

from newsloom.assistant.server import create_server
from newsloom.assistant.tools import READING
from newsloom.sample import SAMPLE
from tests.support import EmbeddedService, sample


@pytest.fixture(scope="module")
def service():
    return EmbeddedService({"kind": "watch", "id": "port", "query": "port"}, *sample())


def called(server, *calls):
    async def run():
        async with mcp.Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            return (await client.list_tools()).tools, results

    return anyio.run(run)


def test_every_tool_answers_briefly_and_quotes_with_a_citation(service):
    story = max(service.client.stories(), key=lambda story: story.articles).id
    development = service.client.developments()[0]
    given = {
        "search": {"query": "dockworkers"},
        "development": {"id": development.id},
        "story": {"id": story},
        "document": {"source": development.document.source, "id": development.document.id},
        "report": {"watches": ["port"]},
        "mentions": {"watch": "port"},
        "facts": {"story": story},
        "disputes": {"story": service.documents["a11"]["story"]},
        "digest": {"since": "2024-01-01"},
        "graph_entity": {"name": "Tomas Reyes"},
        "graph_edge": {"a": "Tomas Reyes", "b": "Helena Voss"},
    }
    names = [tool.name or tool.method.__name__ for tool in READING]
    tools, results = called(create_server(service.client), *((name, given.get(name, {})) for name in names))
    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [(n, True) for n in names]
    replies = {name: result.content[0].text for name, result in zip(names, results, strict=True)}
    assert [name for name, result in zip(names, results, strict=True) if result.is_error] == []
    assert {name: len(text) for name, text in replies.items() if not 2 < len(text) < 12_000} == {}
    assert json.loads(replies["developments"])[0]["text"] == development.text
    uncited = []

    def check(row):
        if "text" in row and not row.keys() & {"document", "source"}:
            uncited.append(row)
        return row

    for text in replies.values():
        json.loads(text, object_hook=check)
    assert uncited == []


def test_a_wrong_call_is_explained_and_nothing_changes_without_the_flag(service):
    calls = {
        "--allow-changes": ("add_watch", {"query": "ferry"}),
        "missing a required argument": ("story", {}),
        "unexpected keyword argument 'colour'": ("stories", {"colour": "red"}),
        "`limit` is wrong": ("stories", {"limit": "many"}),
        "There is no story": ("story", {"id": "none"}),
        "is not a time": ("developments", {"since": "a while ago"}),
    }
    _, results = called(create_server(service.client), *calls.values())
    for cause, result in zip(calls, results, strict=True):
        assert result.is_error
        assert cause in result.content[0].text
    assert [watch.id for watch in service.client.watches()] == ["port"]


@pytest.mark.slow
def test_the_command_serves_on_standard_input_and_output_and_makes_changes_if_allowed():
    arguments = ["-m", "newsloom", "mcp", "--allow-changes", "--corpus", str(SAMPLE)]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    tools, (_, watches) = called(command, ("add_watch", {"query": "ferry"}), ("watches", {}))
    assert "ferry" in [watch["id"] for watch in json.loads(watches.content[0].text)]
    assert not {"forget", "publish", "add_feeds"} & {tool.name for tool in tools}
