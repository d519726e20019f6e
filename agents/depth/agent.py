from agents.analysis import Analysis
from agents.depth.config import DepthConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class DepthAgent(Analysis):
    def __init__(self, context: Context, config: DepthConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
