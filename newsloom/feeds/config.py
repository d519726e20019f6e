"""The settings for polling feeds."""

from dataclasses import dataclass

from agents.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class FeedsConfig:
    feed_poll_seconds: float = setting(300.0, "The time between two polls of a healthy feed", least=0.01)
    feed_timeout_seconds: float = setting(30.0, "How long one download may take", least=0.01)
    feed_max_megabytes: float = setting(20.0, "The largest feed or page, once decompressed", least=0.01)
    feed_dead_after: int = setting(8, "Failed polls in a row after which a feed is reported dead", least=1)
