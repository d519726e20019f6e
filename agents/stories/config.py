from dataclasses import dataclass

from agents.core.settings import CommonConfig


@dataclass(frozen=True, kw_only=True)
class StoriesConfig(CommonConfig):
    pass
