"""The conformance suite on every analysis, and on faulty ones, to show that each check can fail."""

import runpy
from dataclasses import replace

import pytest

from agents.core import Alert, Analysis, AnalysisAgent, FeatureKey, Table
from agents.core.alerts import AlertRaised
from agents.core.topics import RAISED
from agents.registry import ANALYSES
from newsloom import testing
from tests.live import ROOT
from tests.support import article, at

EXAMPLE = runpy.run_path(ROOT / "examples/tolls/newsloom_tolls.py")["ANALYSIS"]
NEWS = [article(f"a{n}", f"The night ferry to Varnholt sailed {n} times.", story="ferry") for n in range(4)]
ROWS = Table("toy.rows", str, keep=100)


@pytest.mark.parametrize("check", testing.CHECKS)
@pytest.mark.parametrize("analysis", [*ANALYSES, EXAMPLE], ids=lambda analysis: analysis.name)
def test_conformance(analysis, check):
    check(analysis)


def toy(on_document, table=ROWS):
    agent = type("Toy", (AnalysisAgent,), {"on_document": on_document, "seen": 0})
    return Analysis(name="toy", agent=agent, tables=[table], extract=lambda parsed, config: 1)


def counts_in_memory(agent, event):
    agent.seen += 1
    agent.table(ROWS)["seen"] = str(agent.seen)


def keeps_every_key(agent, event):
    agent.table(ROWS)[event.document.ref.key] = ""


def quotes_without_saying_so(agent, event):
    agent.table(ROWS)["last"] = event.document.sentences[0].text


def emits_alerts_itself(agent, event):
    agent.context.emit(RAISED, AlertRaised(Alert(id="1", kind="toy", at=at(0), score=1, title="Toy")))


def needs_its_features(agent, event):
    FeatureKey("toy", int).required(event.document)


FAULTY = [
    toy(counts_in_memory),
    toy(keeps_every_key, replace(ROWS, keep=None)),
    toy(quotes_without_saying_so),
    toy(emits_alerts_itself),
    toy(needs_its_features),
]


@pytest.mark.parametrize(("its_check", "analysis"), list(zip(testing.CHECKS, FAULTY, strict=True)))
def test_each_fault_fails_its_own_check_and_no_other(its_check, analysis):
    with pytest.raises(AssertionError):
        its_check(analysis, NEWS)
    for check in set(testing.CHECKS) - {its_check}:
        check(analysis, NEWS)
