from agents.analysis import Analysis
from agents.polarization.config import PolarizationConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class PolarizationAgent(Analysis):
    def __init__(self, context: Context, config: PolarizationConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
