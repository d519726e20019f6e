from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class CredibilityConfig(CommonConfig):
    credibility_window: int = setting(
        100, "A source's latest articles that make up its recent statistics", least=40, most=1_000
    )
    credibility_min_articles: int = setting(
        20, "A source with fewer measured articles is uncertain, and is not ranked", least=2
    )
    credibility_min_shift: float = setting(
        0.1, "The least change in a source's mean opinion or bias that raises an alert", least=0, most=1
    )
    credibility_phrases: int = setting(100_000, "Phrases and modifiers counted for SO-PMI", least=100)
