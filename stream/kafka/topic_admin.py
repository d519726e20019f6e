"""Creates, describes and repairs topics, as far as the cluster's rights and policies allow."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from stream.errors import UserError
from stream.kafka.cluster import Cluster
from stream.kafka.topic_config import (
    NEEDED_TO_CREATE,
    SAFE_REPLICAS,
    Config,
    TopicSpec,
    alter_command,
    choices,
    needed_changes,
    stops_work,
    tool,
)

log = logging.getLogger(__name__)
POLL_SECONDS = 0.05
SHOWN_SECONDS = 2  # the longest wait for a change to show, since a service may ignore a setting
_SET_ON_TOPIC = 1  # Kafka's number for this source of a value
_FORBIDDEN = errors.TopicAuthorizationFailedError.errno, errors.ClusterAuthorizationFailedError.errno
ASK_ADMINISTRATOR = "`newsloom topics` prints the topics and rights that Kafka's administrator must create."


class Refusal(NamedTuple):
    reason: str
    forbidden: bool  # the right is missing, so no other value would be accepted either


Attempt = Callable[[dict[str, str]], Awaitable[Refusal | None]]


class TopicAdmin:
    def __init__(self, cluster: Cluster, admin: Any) -> None:
        self._cluster, self._admin = cluster, admin

    async def replicas(self) -> int:
        """How many a new topic gets: the setting, or else one on each running broker, up to three."""
        return self._cluster.replication or min(
            SAFE_REPLICAS, len((await self._admin.describe_cluster())["brokers"])
        )

    async def partitions(self) -> dict[str, list[dict[str, Any]]]:
        """Of each of the service's topics. Asking for topics by name could make Kafka create them."""
        found = await self._admin.describe_topics()
        return {
            t["topic"]: t["partitions"] for t in found if t["topic"].startswith(f"{self._cluster.prefix}.")
        }

    async def create(self, specs: Collection[TopicSpec], *, validate_only: bool = False) -> None:
        """Create topics with as much of their configuration as Kafka accepts."""
        refused = await self._create(specs, validate_only)
        allowed: dict[object, TopicSpec] = {}  # topics that ask for the same are granted the same
        for spec in (spec for spec in specs if spec.name in refused):
            if (alike := (spec.replicas, *spec.config.items())) not in allowed:
                allowed[alike] = await self._allowed(spec, refused[spec.name])
            granted = allowed[alike]._replace(name=spec.name, partitions=spec.partitions)
            for refusal in (await self._create([granted], validate_only)).values():
                raise _not_created(spec, refusal)

    async def add_partitions(self, counts: Mapping[str, int], *, validate_only: bool) -> None:
        new = {name: NewPartitions(count) for name, count in counts.items()}
        try:
            await self._admin.create_partitions(new, validate_only=validate_only)
        except errors.KafkaError as error:
            if error.retriable:
                raise
            start = tool(self._cluster, "topics")
            commands = (f"{start} --alter --topic {name} --partitions {n}" for name, n in counts.items())
            raise UserError(
                f"Kafka would not add partitions ({error}). Have its administrator run these commands, "
                "and then try again:\n" + "\n".join(commands)
            ) from error

    async def describe(self, names: Collection[str]) -> dict[str, Config]:
        """In one request. A topic whose configuration Kafka will not show is left out."""
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        for _ in range(round(SHOWN_SECONDS / POLL_SECONDS)):
            try:
                responses = await self._admin.describe_configs(resources)
            except errors.IncompatibleBrokerVersion:  # the service has no such request
                return {}
            answers = [answer for response in responses for answer in response.resources]
            if not any(errors.for_code(code).retriable for code, *_ in answers):
                break
            await asyncio.sleep(POLL_SECONDS)  # not every broker knows of a new topic at once
        return {
            name: Config(
                {key: value for key, value, *_ in entries if value is not None},
                {key: value for key, value, _, source, *_ in entries if source == _SET_ON_TOPIC},
            )
            for code, _, _, name, entries in answers
            if not code
        }

    async def repair(self, specs: Collection[TopicSpec]) -> None:
        """Change what would lose or misplace records. `status` warns of what Kafka refuses to change."""
        found = await self.describe([spec.name for spec in specs])
        for spec, changes in needed_changes(specs, found):
            config = found[spec.name]
            attempt = partial(self._alter, spec.name, config.own)
            refusal = await attempt(changes)
            made = (
                changes
                if not refusal
                else {}
                if refusal.forbidden
                else await _accepted(changes, attempt, config.values)
            )
            if made:
                log.info("Changed the topic %s: %s", spec.name, made)
                await self._until_shown(spec.name, made)
            if refusal and stops_work(spec, config.values | made):
                raise UserError(
                    f"The topic {spec.name} needs a change that Kafka refused ({refusal.reason}). "
                    f"Have its administrator run: {alter_command(self._cluster, spec.name, changes)}"
                )

    async def change(self, name: str, changes: Mapping[str, str]) -> bool:
        """Say whether Kafka allowed it."""
        config = (await self.describe([name])).get(name)
        return config is not None and not await self._alter(name, config.own, changes)

    async def _until_shown(self, name: str, changes: Mapping[str, str]) -> None:
        for _ in range(round(SHOWN_SECONDS / POLL_SECONDS)):
            if all(changes.items() <= got.values.items() for got in (await self.describe([name])).values()):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _alter(self, name: str, own: Mapping[str, str], changes: Mapping[str, str]) -> Refusal | None:
        # The request resets whatever it leaves out.
        resource = ConfigResource(ConfigResourceType.TOPIC, name, {**own, **changes})
        try:
            [response] = await self._admin.alter_configs([resource])
        except errors.IncompatibleBrokerVersion:
            return Refusal("it has no request for that", forbidden=True)
        [(code, message, *_)] = response.resources
        return _refusal(code, message) if code else None

    async def _create(self, specs: Collection[TopicSpec], validate_only: bool) -> dict[str, Refusal]:
        new = [NewTopic(s.name, s.partitions, s.replicas, topic_configs=s.config) for s in specs]
        try:
            response = await self._admin.create_topics(new, validate_only=validate_only)
        except errors.IncompatibleBrokerVersion:
            return {spec.name: Refusal("it has no request for that", forbidden=True) for spec in specs}
        return {
            name: _refusal(code, *message)
            for name, code, *message in response.topic_errors
            if code not in (0, errors.TopicAlreadyExistsError.errno)
        }

    async def _allowed(self, spec: TopicSpec, refusal: Refusal) -> TopicSpec:
        """The nearest topic that Kafka's policy accepts, found by trials that create nothing."""
        needed = {key: spec.config[key] for key in NEEDED_TO_CREATE}

        async def attempt(replicas: int, config: dict[str, str]) -> Refusal | None:
            trial = spec._replace(replicas=replicas, config=needed | config)
            return (await self._create([trial], validate_only=True)).get(spec.name)

        # A service may list one broker, behind which it keeps three replicas and demands that number.
        for replicas in (
            () if refusal.forbidden else (spec.replicas, self._cluster.replication or SAFE_REPLICAS)
        ):
            if not await attempt(replicas, {}):
                accepted = await _accepted(spec.config, partial(attempt, replicas), needed)
                return spec._replace(replicas=replicas, config=needed | accepted)
        raise _not_created(spec, refusal)


async def _accepted(
    wanted: Mapping[str, str], attempt: Attempt, present: Mapping[str, str]
) -> dict[str, str]:
    """For each setting in turn, the best value that Kafka accepts, if that is not the present one."""
    accepted: dict[str, str] = {}
    for key, best in wanted.items():
        for value in choices(key, best, present.get(key)):
            if not await attempt(accepted | {key: value}):
                accepted[key] = value
                break
    return accepted


def _refusal(code: int, message: str | None = None) -> Refusal:
    return Refusal((message or errors.for_code(code).__name__).rstrip("."), code in _FORBIDDEN)


def _not_created(spec: TopicSpec, refusal: Refusal) -> UserError:
    return UserError(f"Kafka would not create the topic {spec.name} ({refusal.reason}). {ASK_ADMINISTRATOR}")
