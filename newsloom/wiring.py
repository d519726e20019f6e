"""Joins the agents into one flow."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

from agents import topics
from agents.config import Config
from agents.routes import ROUTES
from newsloom.settings import Settings, loopback_address
from stream.agent import Agent, Context, Stage, Topology
from stream.kafka.cluster import Cluster
from stream.topics import Topic

_ROUTED = {route.topic.name: route.topic for route in ROUTES}

# In the order of the flow: each agent's class and the topics it reads.
AGENTS: dict[str, tuple[str, tuple[Topic[Any], ...]]] = {
    "intake": ("agents.intake.agent:IntakeAgent", topics.INPUTS),
    "stories": ("agents.stories.agent:StoriesAgent", (topics.ACCEPTED,)),
    "novelty": ("agents.novelty.agent:NoveltyAgent", (_ROUTED["novelty"],)),
    "chains": ("agents.chains.agent:ChainsAgent", (_ROUTED["chains"],)),
    "credibility": ("agents.credibility.agent:CredibilityAgent", (_ROUTED["credibility"],)),
    "polarization": ("agents.polarization.agent:PolarizationAgent", (_ROUTED["polarization"],)),
    "opinion": ("agents.opinion.agent:OpinionAgent", (_ROUTED["opinion"],)),
    "depth": ("agents.depth.agent:DepthAgent", (_ROUTED["depth"],)),
    "feeds": ("agents.feeds.agent:FeedsAgent", (_ROUTED["feeds"],)),
    "alerts": ("agents.alerts.agent:AlertsAgent", (topics.RAISED,)),
    "rejections": ("agents.alerts.rejections:RejectionsAgent", (topics.DEAD_LETTERS,)),
}


@dataclass(frozen=True)
class _Builder:
    """Imports an agent only in a process that runs it, so that commands which read state start fast."""

    path: str
    config: Config

    def __call__(self, context: Context) -> Agent[Any]:
        agent_class: Callable[[Context, Config], Agent[Any]] = resolve_name(self.path)
        return agent_class(context, self.config)


def topology(settings: Settings) -> Topology:
    return Topology(
        stages=tuple(Stage(name, read, _Builder(path, settings)) for name, (path, read) in AGENTS.items()),
        outputs=(topics.ALERTS, topics.REJECTED),
        dead_letters=topics.DEAD_LETTERS,
        partitions=settings.partitions,
    )


def cluster(settings: Settings) -> Cluster:
    # The password that `up` made is for the port that it was made for, and is sent to no other server.
    url = urlsplit(settings.redis)
    local = loopback_address(url.hostname or "") is not None
    return Cluster(
        kafka=settings.kafka,
        redis=settings.redis,
        prefix=settings.prefix,
        replication=settings.replication,
        retention_days=settings.kafka_retention_days,
        security=settings.kafka_security,
        sasl_mechanism=settings.kafka_sasl_mechanism,
        username=settings.kafka_username,
        password=settings.kafka_password,
        ca_file=settings.kafka_ca_file,
        redis_password=settings.redis_password,
        redis_password_file=settings.home / "redis" / f"password-{url.port or 6379}" if local else None,
        folder=settings.home if local else None,
    )
