from agents.analysis import Analysis
from agents.chains.config import ChainsConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class ChainsAgent(Analysis):
    def __init__(self, context: Context, config: ChainsConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
