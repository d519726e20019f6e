"""What is wrong with a Redis, and how to put it right. Managed services refuse CONFIG, so this reads INFO."""

from collections.abc import Iterator
from typing import Any

from stream.errors import Unavailable, Unreachable
from stream.findings import Finding
from stream.kafka.cluster import Cluster
from stream.kafka.replicas import replicas_in
from stream.kafka.sentinel import ask_sentinels
from stream.kafka.store import RedisStore

OLDEST_REDIS = (7, 0)  # for scripts that are refused whole when memory is full
MAX_LAG_SECONDS = 5


def redis_findings(store: RedisStore) -> list[Finding]:
    """All that is wrong or risky. It raises `Unavailable` if Redis does not answer."""
    info, where = _info(store), f"Redis at {store.cluster.redis_address}"
    return [
        *(Finding("redis", "error", f"{where} {text}", fix) for text, fix in _unfit(info)),
        *(Finding("redis", "warning", f"{where} {text}", fix) for text, fix in _risks(info)),
        *(Finding("redis", "warning", text, fix) for text, fix in _sentinel_risks(store.cluster)),
    ]


def require_fit_redis(store: RedisStore) -> None:
    info = _info(store)
    for text, fix in _unfit(info):
        # A replica may be about to be promoted.
        kind = Unreachable if info.get("role") == "slave" else Unavailable
        raise kind(f"Redis at {store.cluster.redis_address} {text} {fix}")


def _info(store: RedisStore) -> dict[str, Any]:
    with store.connection() as client:
        info: dict[str, Any] = client.info()
    if info.get("loading"):
        raise Unreachable(
            f"Redis at {store.cluster.redis_address} is still loading its data. Try again in a moment."
        )
    return info


def _unfit(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if info.get("redis_mode") == "sentinel":
        yield "is a Sentinel.", "Set NEWSLOOM_REDIS to redis+sentinel://HOST:PORT,HOST:PORT/NAME."
    if info.get("role") == "slave":
        yield "is a replica.", "Point NEWSLOOM_REDIS at the primary, or at its Sentinels."
    if tuple(map(int, str(info["redis_version"]).split(".")[:2])) < OLDEST_REDIS:
        yield f"is version {info['redis_version']}.", f"Use {'.'.join(map(str, OLDEST_REDIS))} or later."
    if info.get("cluster_enabled"):
        yield "is in cluster mode, where one commit cannot span its keys.", "Use a Redis with one primary."
    if info.get("maxmemory_policy", "").startswith("allkeys"):
        yield "would evict state when full.", "Set `maxmemory-policy noeviction`."


def _risks(info: dict[str, Any]) -> Iterator[tuple[str, str]]:
    replicas = replicas_in(info)
    if info.get("role") == "master" and not info.get("aof_enabled") and not replicas:
        yield (
            "has no append-only file and no replica. After a crash it goes back to its last snapshot, and "
            "without one it loses all that Kafka no longer has.",
            "Set `appendonly yes`, or add a replica.",
        )
    for replica in replicas:
        if replica["state"] != "online" or replica.get("lag", 0) > MAX_LAG_SECONDS:
            yield (
                f"has a replica, {replica['ip']}:{replica['port']}, that is not keeping up. A failover to "
                "it would have work to repeat.",
                "Check its link and its log.",
            )
    if "err" in (info.get("aof_last_write_status"), info.get("rdb_last_bgsave_status")):
        yield "cannot write to its disk, which is probably full.", "Free some space."


def _sentinel_risks(cluster: Cluster) -> Iterator[tuple[str, str]]:
    for address, answer in ask_sentinels(cluster, "CKQUORUM").items() if cluster.has_sentinels else ():
        if isinstance(answer, Exception):
            yield (
                f"The Sentinel at {address} could not lead a failover ({str(answer).strip().rstrip('.')}).",
                "Run three Sentinels that can reach one another.",
            )
