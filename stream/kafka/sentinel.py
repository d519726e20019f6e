"""Asks Redis's Sentinels which server is the primary.

The URL is redis+sentinel://[USER:PASSWORD@]HOST:PORT,HOST:PORT/NAME[/DATABASE], with rediss+ for TLS.
"""

from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stream.errors import Unavailable, Unreachable
from stream.kafka.cluster import Cluster

ANSWER_SECONDS = 3


def primary_url(cluster: Cluster) -> str:
    """The primary's own URL.

    redis-py believes the first Sentinel that answers, which may be cut off together with an old primary.
    Each failover raises the epoch, so here the highest one counts.
    """
    answers = ask_sentinels(cluster, "MASTER", majority=True)
    if not (known := [answer for answer in answers.values() if not isinstance(answer, Exception)]):
        raise _no_answer(cluster, list(answers.values()))
    views = [dict(zip(answer[::2], answer[1::2], strict=True)) for answer in known]
    latest = max(views, key=lambda view: (int(view["config-epoch"]), "failover_in_progress" in view["flags"]))
    # Until its failover ends, a Sentinel gives the old address, even with the new epoch.
    if "failover_in_progress" in latest["flags"]:
        raise Unreachable(f"Redis at {cluster.redis_address} is failing over. Try again in a moment.")
    url, host = urlsplit(cluster.redis), f"[{latest['ip']}]" if ":" in latest["ip"] else latest["ip"]
    account, database = url.netloc.removesuffix(cluster.redis_address), url.path[1:].partition("/")[2]
    return f"{_scheme(cluster)}://{account}{host}:{latest['port']}/{database or 0}?{url.query}"


def ask_sentinels(cluster: Cluster, question: str, *, majority: bool = False) -> dict[str, Any]:
    """By each Sentinel's address, its answer about our primary, or the error that it gave."""
    addresses = cluster.redis_address.split(",")
    pool, answers = ThreadPoolExecutor(len(addresses)), {}
    asked = {pool.submit(_ask, cluster, question, address): address for address in addresses}
    pool.shutdown(wait=False)
    for done in as_completed(asked):
        answers[asked[done]] = done.result()
        if majority and sum(not isinstance(each, Exception) for each in answers.values()) > len(asked) / 2:
            break  # so that one which is silent holds nothing up
    return answers


def _ask(cluster: Cluster, question: str, address: str) -> Any:
    password = cluster.sentinel_password or cluster.current_redis_password()
    try:
        with redis.Redis.from_url(
            f"{_scheme(cluster)}://{address}?{urlsplit(cluster.redis).query}",
            # With the user named, a Sentinel that needs no password accepts any.
            **({"username": "default", "password": password} if password else {}),
            protocol=2,
            decode_responses=True,
            socket_timeout=ANSWER_SECONDS,
            socket_connect_timeout=ANSWER_SECONDS,
            retry=Retry(NoBackoff(), 0),
        ) as sentinel:
            return sentinel.execute_command("SENTINEL", question, _name(cluster))
    except redis.RedisError as error:
        return error.with_traceback(None)


def _no_answer(cluster: Cluster, errors: list[Exception]) -> Unavailable:
    where = f"Sentinel at {cluster.redis_address}"
    for error in errors:
        if isinstance(error, redis.AuthenticationError):
            return Unavailable(f"{where} refused the password. Set NEWSLOOM_REDIS_SENTINEL_PASSWORD.")
        if isinstance(error, redis.ResponseError):
            return Unavailable(
                f"{where} knows no primary named {_name(cluster)} ({str(error).strip()}). NEWSLOOM_REDIS "
                "must give the Sentinels' addresses, and the name in their `sentinel monitor` line."
            )
    return Unreachable(f"Cannot reach any {where} ({str(errors[0]).rstrip('.')}). Check NEWSLOOM_REDIS.")


def _scheme(cluster: Cluster) -> str:
    return cluster.redis.partition("+")[0]


def _name(cluster: Cluster) -> str:
    return urlsplit(cluster.redis).path[1:].partition("/")[0]
