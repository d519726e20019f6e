"""Makes Redis rewrite its log or its snapshot from the data that it holds now."""

import time
from typing import Any, Literal

import redis

from stream.errors import UserError
from stream.kafka.store import RedisStore

POLL_SECONDS = 0.1
_BUSY = "aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress"
_OUTCOMES = {"BGREWRITEAOF": "aof_last_bgrewrite_status", "BGSAVE": "rdb_last_bgsave_status"}


def rewrite(store: RedisStore, command: Literal["BGREWRITEAOF", "BGSAVE"]) -> None:
    """Return once the log or the snapshot is written. Redis does it in a copy of itself, and goes on."""
    with store.connection() as client:
        if command == "BGREWRITEAOF" and not client.info("persistence").get("aof_enabled"):
            return  # there is no log, and the command would write one that nothing keeps up
        while True:
            # A file that Redis has already begun is of an earlier state, so it does not count.
            before = _when_idle(client)
            try:
                client.execute_command(command)
                break
            except redis.ResponseError as error:
                if "in progress" not in str(error) and "child process is active" not in str(error):
                    raise UserError(f"Redis refused {command} ({str(error).strip()}).") from error
        after = _when_idle(client)
    if after["run_id"] != before["run_id"]:
        raise UserError(f"Redis restarted during {command}.")
    if after[_OUTCOMES[command]] != "ok":
        raise UserError(f"Redis could not finish {command}. Its disk is probably full: see its log.")


def _when_idle(client: Any) -> Any:
    while any(map((info := client.info()).get, _BUSY)):
        time.sleep(POLL_SECONDS)
    return info
