"""Waits for Redis's replicas to have a write, so that a failover seldom loses one.

Exactness does not depend on this, since lost commits are made again from Kafka. So a replica that falls
behind is left out for a while, and holds nothing up.
"""

import math
import time
from collections.abc import Sequence
from typing import Any

import redis

WAIT_MS = 250
RECOUNT_SECONDS = 5


class Replicas:
    def __init__(self) -> None:
        self._keeping_up, self._counted_at = 0, -math.inf

    def write(self, client: Any, command: Sequence[object]) -> Any:
        """Run a command, and give its answer once the replicas that keep up have it."""
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            self._keeping_up, self._counted_at = _online(client), time.monotonic()
        if not (wanted := self._keeping_up):
            return client.execute_command(*command)
        # WAIT covers only the writes of its own connection, hence the pipeline.
        with client.pipeline(transaction=False) as pipeline:
            answer, acknowledged = (
                pipeline.execute_command(*command).wait(wanted, WAIT_MS).execute(raise_on_error=False)
            )
        if isinstance(answer, Exception):
            raise answer
        acknowledged = 0 if isinstance(acknowledged, Exception) else acknowledged  # a service may refuse WAIT
        if acknowledged < wanted:
            self._keeping_up, self._counted_at = acknowledged, time.monotonic()
        return answer


def replicas_in(info: dict[str, Any]) -> list[dict[str, Any]]:
    """What a primary's INFO says of each replica that is connected."""
    return [info[name] for n in range(info.get("connected_slaves", 0)) if (name := f"slave{n}") in info]


def _online(client: Any) -> int:
    try:
        return sum(replica["state"] == "online" for replica in replicas_in(client.info("replication")))
    except redis.ResponseError:  # an account that only runs the server or the commands may lack INFO
        return 0
