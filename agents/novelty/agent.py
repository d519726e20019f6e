from agents.analysis import Analysis
from agents.novelty.config import NoveltyConfig
from agents.records.events import Filed, Forgotten
from stream.agent import Context


class NoveltyAgent(Analysis):
    def __init__(self, context: Context, config: NoveltyConfig) -> None:
        super().__init__(context)

    def filed(self, event: Filed) -> None:
        pass

    def forgotten(self, event: Forgotten) -> None:
        pass
