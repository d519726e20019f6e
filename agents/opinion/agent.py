from agents.analysis import Analysis
from agents.opinion.config import OpinionConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class OpinionAgent(Analysis):
    def __init__(self, context: Context, config: OpinionConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
