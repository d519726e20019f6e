from agents.analysis import Analysis
from agents.credibility.config import CredibilityConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class CredibilityAgent(Analysis):
    def __init__(self, context: Context, config: CredibilityConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
