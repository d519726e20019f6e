from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class NoveltyConfig(CommonConfig):
    summary_sentences: int = setting(10, "Sentences in a story's or watch's summary", least=1, most=50)
    novelty_evidence: int = setting(
        3, "New sentences that an alert quotes from its article", least=1, most=10
    )
    novelty_min_importance: float = setting(
        0.74, "How important a new sentence must be to raise an alert", least=0, most=1
    )
    novelty_burst: int = setting(3, "Alerts within the cool-down that make a story busy", least=1, most=100)
    novelty_cooldown_minutes: int = setting(
        180, "For how long a busy story alerts on major developments only; 0 turns this off", least=0
    )
