"""Users' JSON reads as the standard module reads it, although orjson does most of the work."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.core.raw_json import dumps, loads

EDGES = [sign * 2**bits + step for sign in (1, -1) for bits in (53, 63, 64, 70) for step in (-1, 0, 1)]
VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(VALUES)
def test_values_are_read_and_written_as_by_the_standard_module(value):
    assert repr(loads(json.dumps(value))) == repr(json.loads(dumps(value))) == repr(value)


@pytest.mark.parametrize("value", [*EDGES, "cut \ud83d", json.loads("[" * 300 + "]" * 300)])
def test_what_orjson_cannot_hold_comes_back_exactly(value):
    assert repr(loads(dumps({"id": value}))) == repr({"id": value})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nan_is_a_missing_value_in_any_encoding(encoding):
    assert loads('{"a": NaN, "b": -Infinity}'.encode(encoding)) == {"a": None, "b": None}
