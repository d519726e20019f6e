from dataclasses import dataclass

from agents.setting import CommonConfig


@dataclass(frozen=True, kw_only=True)
class OpinionConfig(CommonConfig):
    pass
