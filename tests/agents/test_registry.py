"""What the registry refuses, and the order of what it accepts."""

from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from agents.core import Analysis, AnalysisAgent, Changelog, CommonConfig, Table, plugins, setting
from agents.registry import BUILT_IN
from newsloom import Client, InvalidArgument
from newsloom.settings import Settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from tests.support import EmbeddedService, Results, article, inputs

ROWS = Table("toy.rows", int)


def made(name="toy", **fields):
    return Analysis(name=name, agent=AnalysisAgent, **fields)


def load(*targets):
    entries = [
        SimpleNamespace(
            name=str(n),
            value="toy:ANALYSIS",
            dist=SimpleNamespace(name=f"pack{n}"),
            load=target if callable(target) else lambda target=target: target,
        )
        for n, target in enumerate(targets)
    ]
    return plugins.load(entries, BUILT_IN)


@dataclass(frozen=True, kw_only=True)
class ToyConfig(CommonConfig):
    toy_size: "int" = setting(1, "Its size")


def count(state, story: str, *, langs: list[str] | None = None) -> int:
    return 0


def nested(state, by: dict[str, int]) -> int:
    return 0


@pytest.mark.parametrize(
    ("targets", "fault"),
    [
        ([made("novelty")], "newsloom already has the analysis novelty"),
        ([made(), made()], "pack0 already has the analysis toy"),
        *(([made(name)], f"an agent or a topic named {name}") for name in ("stories", "alerts", "tweets")),
        ([made("My toy")], "lower-case letters"),
        ([made(tables=[Table("stories.stories", int)])], "Name it toy."),
        ([made(tables=[Table("toy.a", int), Table("toy.a", str)])], "already has the table toy.a"),
        ([made(alert_kinds=["story"])], "newsloom already has the alert kind story"),
        ([made("a", config=ToyConfig), made(config=ToyConfig)], "pack0 already has the setting toy_size"),
        ([made(tables=[ROWS], changelogs=[Changelog("alerts", ROWS)])], "a topic named alerts"),
        ([made(tables=[ROWS], changelogs=[Changelog("rows", ROWS)] * 2)], "already has the changelog rows"),
        ([made(changelogs=[Changelog("rows", ROWS)])], "a table that is not its own"),
        ([made(config=dict)], "frozen dataclass"),
        ([made("a", queries=[count]), made(queries=[count])], "pack0 already has the query count"),
        ([made(queries=[lambda state, story: 0])], "lacks a type"),
        ([made(queries=[nested])], "`by` of nested cannot be typed in"),
        ([made(uses=["absent"])], "it uses absent, which is missing"),
        ([made(uses=["toy"])], "in a circle"),
        ([7], "not an `Analysis`"),
        ([lambda: __import__("absent")], "toy:ANALYSIS failed to load (ModuleNotFoundError"),
    ],
)
def test_a_refusal_names_the_package_and_the_fault(targets, fault):
    with pytest.raises(plugins.PluginError) as refusal:
        load(*targets)
    assert fault in str(refusal.value) and f"uninstall pack{len(targets) - 1}" in str(refusal.value)


def test_an_analysis_comes_after_those_that_it_uses():
    loaded = load(made("a", uses=["b"]), made("b", uses=["c", "novelty"]), made("c"))
    assert [analysis.name for analysis in loaded] == ["c", "b", "a"]


def test_a_setting_may_have_a_postponed_annotation():
    assert plugins.combined_config([made(config=ToyConfig)]).__dataclass_fields__["toy_size"].type is int


@pytest.mark.parametrize("analysis", BUILT_IN, ids=lambda analysis: analysis.name)
def test_the_built_in_analyses_keep_the_same_rules(analysis):
    assert plugins.fault_of(analysis, {other: "newsloom" for other in BUILT_IN if other != analysis}) is None
    assert [query.__name__ for query in analysis.queries if not hasattr(Client, query.__name__)] == []


def test_a_fault_in_select_costs_only_that_analysis():
    results = Results(EmbeddedEngine(topology(Settings(), [made(select=lambda event: 1 / 0)])))
    results.engine.send(inputs([article("a", "The night ferry sailed.")]))
    assert [row["agent"] for row in results.rejected] == ["toy"]
    assert [row.id for row in results.client.documents()] == ["a"]


@pytest.mark.parametrize("method", ["alerts", "alert_page", "subscribe"])
def test_an_unknown_alert_kind_is_refused(method):
    with pytest.raises(InvalidArgument, match=r"'typo', but must be one of .*story, novelty"):
        getattr(EmbeddedService().client, method)(kind="typo")
