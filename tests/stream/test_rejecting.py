from dataclasses import replace

from stream.agent import Stage
from stream.embedded import EmbeddedEngine
from tests.stream.ledgers import BALANCES, BANK, PAYMENTS, REFUSALS, Checker, payment


def test_a_reported_record_is_listed_under_each_name_and_still_counts():
    class Reporter(Checker):
        def process(self, record):
            super().process(record)
            self.context.report("auditor", "no receipt")
            self.context.report("tax", "no rate")

    engine = EmbeddedEngine(replace(BANK, stages=(Stage("checker", (PAYMENTS,), Reporter), *BANK.stages[1:])))
    engine.send([payment("ann", 1)])
    listed = [(row.agent, row.reason, row.topic) for _, row in engine.view.rows(REFUSALS)]
    assert listed == [("auditor", "no receipt", "payments"), ("tax", "no rate", "payments")]
    assert engine.view.get(BALANCES, "ann") == [1]
    assert (engine.status().accepted, engine.status().rejected) == (1, 0)
