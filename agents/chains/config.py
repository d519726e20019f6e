from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class ChainsConfig(CommonConfig):
    chain_window: int = setting(8, "A story's latest articles that its coherence covers", least=4, most=30)
    chain_history: int = setting(50, "Past values of coherence kept for each story", least=1, most=500)
    chain_break: float = setting(
        0.5, "The link strength below which a story has broken or drifted; 0 for no alerts", least=0, most=1
    )
