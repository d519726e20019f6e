from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class DepthConfig(CommonConfig):
    depth_window: int = setting(200, "Explanatory tweets kept for each subject", least=2, most=1_000)
    depth_min_voices: int = setting(3, "Independent voices that a finding needs", least=2, most=20)
    depth_min_cohesion: float = setting(1.7, "The cohesion that a finding needs", least=0, most=20)
    depth_min_explanatory: float = setting(
        0.8, "The learned score that admits an English tweet although it breaks a rule", least=0, most=1
    )
