"""Joins the agents into one flow."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

from agents.core import Analysis, plugins, topics
from agents.registry import ACTORS, ADDED, ANALYSES, STORY_FEATURES, Config
from agents.stories.backlog import OLDER, RECENT, catch_up_due
from newsloom.settings import Settings, loopback_address
from stream.agent import Agent, Context, Stage, Topology
from stream.kafka.cluster import Cluster
from stream.placement import Placement
from stream.topics import Input, Topic
from stream.view import View

for _analysis, _package in ADDED.items():
    for _field in plugins.own_settings(_analysis):
        if Settings.__dataclass_fields__[_field.name] is not _field:
            raise plugins.PluginError(_package, f"newsloom already has the setting {_field.name}. Rename it")


def _topics_read(analyses: Sequence[Analysis]) -> dict[str, tuple[Topic[Any], ...]]:
    """By each agent, in the order of the flow."""
    return {
        "intake": topics.INPUTS,
        "stories": (topics.ACCEPTED,),
        "reparse": (topics.REPARSE,),
        **{analysis.name: (analysis.topic,) for analysis in analyses},
        "alerts": (topics.RAISED,),
        "rejections": (topics.DEAD_LETTERS,),
    }


AGENTS = _topics_read(ANALYSES)


def _build(name: str, config: Config, analyses: Sequence[Analysis], context: Context) -> Agent[Any]:
    """Imports an agent only in a process that runs it, so that commands which read state start fast."""
    analyses = analyses or ANALYSES
    fixed: dict[str, tuple[str, list[object]]] = {
        "intake": ("agents.intake.agent:IntakeAgent", [(STORY_FEATURES, ACTORS, *analyses)]),
        "stories": ("agents.stories.agent:StoriesAgent", [analyses]),
        "reparse": ("agents.intake.reparse:ReparseAgent", [analyses]),
        "alerts": ("agents.alerts.agent:AlertsAgent", []),
        "rejections": ("agents.intake.rejections:RejectionsAgent", []),
    }
    if name not in fixed:
        return next(analysis for analysis in analyses if analysis.name == name).build(context, config)
    path, arguments = fixed[name]
    agent: Agent[Any] = resolve_name(path)(context, config, *arguments)
    return agent


def _placements(name: str, analyses: Sequence[Analysis], view: View) -> list[Placement]:
    from agents.core.placement import placements

    return placements(next(analysis for analysis in analyses or ANALYSES if analysis.name == name), view)


def _on_start(analyses: Sequence[str], view: View) -> list[Input]:
    from agents.depth.upgrade import unshared_references
    from agents.intake.rejections import emptied_private_records
    from agents.polarization.first_release import name_corrections
    from agents.stories.actor_names import old_corrections_due

    old_corrections = old_corrections_due(name_corrections(view), view)
    return (
        old_corrections
        + catch_up_due(analyses, view)
        + emptied_private_records(view)
        + unshared_references(view)
    )


def topology(settings: Settings, analyses: Sequence[Analysis] = ()) -> Topology:
    """By default it has every registered analysis. Only then can it be pickled for another process."""
    read = _topics_read(analyses or ANALYSES)
    changelogs = {analysis.name: analysis.changelogs for analysis in analyses or ANALYSES}
    silent = {analysis.name for analysis in analyses or ANALYSES if not analysis.alert_kinds}

    def stage(name: str) -> Stage:
        build, backlog = (
            partial(_build, name, settings, analyses),
            (RECENT, OLDER) if name == "reparse" else (),
        )
        placements = partial(_placements, name, analyses) if name in changelogs else None
        return Stage(
            name,
            read[name],
            build,
            changelogs.get(name, ()),
            backlog,
            urgent=name not in silent,
            placements=placements,
        )

    return Topology(
        stages=tuple(map(stage, read)),
        outputs=(topics.ALERTS, topics.REJECTED),
        dead_letters=topics.DEAD_LETTERS,
        partitions=settings.partitions,
        on_start=partial(_on_start, list(changelogs)),
    )


def cluster(settings: Settings) -> Cluster:
    # The password that `up` made is for the port that it was made for, and is sent to no other server.
    url = urlsplit(settings.redis)
    local = "sentinel" not in url.scheme and loopback_address(url.hostname or "") is not None
    return Cluster(
        kafka=settings.kafka,
        redis=settings.redis,
        prefix=settings.prefix,
        replication=settings.replication,
        retention_days=settings.kafka_retention_days,
        compaction_seconds=settings.erase_minutes * 60 / 2,
        security=settings.kafka_security,
        sasl_mechanism=settings.kafka_sasl_mechanism,
        username=settings.kafka_username,
        password=settings.kafka_password,
        ca_file=settings.kafka_ca_file,
        cert_file=settings.kafka_cert_file,
        key_file=settings.kafka_key_file,
        key_password=settings.kafka_key_password,
        oauth_url=settings.kafka_oauth_url,
        oauth_scope=settings.kafka_oauth_scope,
        oauth_extensions=settings.kafka_oauth_extensions,
        message_bytes=settings.kafka_message_bytes,
        compression=settings.kafka_compression,
        redis_password=settings.redis_password,
        sentinel_password=settings.redis_sentinel_password,
        redis_password_file=settings.home / "redis" / f"password-{url.port or 6379}" if local else None,
        folder=settings.home if local else None,
    )
