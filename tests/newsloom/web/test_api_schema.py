"""Schemathesis reads the OpenAPI document, and tries each operation with input good and bad."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support import EmbeddedService, sample
from tests.web import serving

LEFT_OUT = ("GET /api/alerts/stream", "POST /api/feeds")  # one never ends, and one would fetch made-up URLs


def test_every_reply_has_a_schema(client):
    api = client.get("/openapi.json").json()
    replies = {
        (method, path): reply
        for path, operations in api["paths"].items()
        for method, operation in operations.items()
        for status, reply in operation["responses"].items()
        if path.startswith("/api/") and status in ("200", "202")
    }
    assert len(replies) > 40
    for route, reply in replies.items():
        assert reply["content"] and all(body["schema"] for body in reply["content"].values()), route
    named = set(re.findall(r"#/components/schemas/([^']+)", str(api)))
    assert named <= api["components"]["schemas"].keys()
    assert {"title", "summary", "timeline"} <= api["components"]["schemas"]["Story"]["properties"].keys()


@pytest.mark.slow
def test_no_input_gives_a_server_error_or_a_reply_unlike_its_schema():
    service = EmbeddedService({"kind": "watch", "id": "flood", "query": "flood"}, *sample())
    story = service.documents["a01"]["story"]
    # Made-up names stop at the first look-up, so half of the cases are given real ones.
    real = {
        "/api/story": {"id": story},
        "/api/watch": {"id": "flood"},
        "/api/documents": {"story": story},
        "/api/document": {"source": "Meridian Wire", "id": "a04"},
        "/api/chains/connect": {"a": "a01", "b": "a28"},
        "/api/chains/score": {"article": ["a01", "a04", "a04"]},
        "/api/chains/suggest": {"story": story, "start": "a01"},
        "/api/sources/compare": {"source": ["Meridian Wire", "The Lantern"], "group": []},
        "/api/graph/core": {"around": "Voss"},
        "/api/graph/entity": {"name": "Voss"},
        "/api/graph/edge": {"a": "Voss", "b": "Voss"},
        "/api/graph/sources": {"a": ["Meridian Wire"], "b": ["Northern Radio"]},
    }
    with serving(service) as client:
        schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
        operations = [
            result.ok() for result in schema.get_all_operations() if result.ok().label not in LEFT_OUT
        ]
        assert len(operations) > 40
        for operation in operations:
            try_out(operation, str(client.base_url), real.get(operation.path))


def try_out(operation, base_url, real):
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

    @settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(cases, st.booleans())
    def attempt(case, with_real_names):
        if real and with_real_names:
            case.query = {**(case.query or {}), **real}
        case.call_and_validate(base_url=base_url, checks=[not_a_server_error, response_schema_conformance])

    attempt()
