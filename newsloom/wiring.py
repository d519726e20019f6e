"""Joins the agents into one flow."""

from functools import partial
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

from agents.core import topics
from agents.registry import ANALYSES, EXTRACTORS, Config
from newsloom.settings import Settings, loopback_address
from stream.agent import Agent, Context, Stage, Topology
from stream.kafka.cluster import Cluster
from stream.topics import Topic

# The agents that are no analysis: each one's class, and what it is handed beside the settings.
_FIXED: dict[str, tuple[str, tuple[Any, ...]]] = {
    "intake": ("agents.intake.agent:IntakeAgent", (EXTRACTORS,)),
    "stories": ("agents.stories.agent:StoriesAgent", (ANALYSES,)),
    "alerts": ("agents.alerts.agent:AlertsAgent", ()),
    "rejections": ("agents.intake.rejections:RejectionsAgent", ()),
}
# The topics that each agent reads, in the order of the flow.
AGENTS: dict[str, tuple[Topic[Any], ...]] = {
    "intake": topics.INPUTS,
    "stories": (topics.ACCEPTED,),
    **{analysis.name: (analysis.topic,) for analysis in ANALYSES},
    "alerts": (topics.RAISED,),
    "rejections": (topics.DEAD_LETTERS,),
}


def _build(name: str, config: Config, context: Context) -> Agent[Any]:
    """Imports an agent only in a process that runs it, so that commands which read state start fast."""
    if name not in _FIXED:
        return next(analysis for analysis in ANALYSES if analysis.name == name).build(context, config)
    path, handed = _FIXED[name]
    agent: Agent[Any] = resolve_name(path)(context, config, *handed)
    return agent


def topology(settings: Settings) -> Topology:
    return Topology(
        stages=tuple(Stage(name, read, partial(_build, name, settings)) for name, read in AGENTS.items()),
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
