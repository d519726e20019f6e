"""Snapshots of `up`'s Redis."""

import shutil
import time
from pathlib import Path

from newsloom.settings import Settings
from newsloom.wiring import cluster
from stream.errors import UserError
from stream.kafka.store import RedisStore

_MANIFEST = "file appendonly.aof.1.base.rdb seq 1 type b\n"


def save_snapshot(settings: Settings, target: Path) -> None:
    """Redis writes it from a copy of itself, so the service goes on working."""
    folder = settings.home.resolve() / "redis"
    with RedisStore(cluster(settings)).connection() as client:
        if Path(client.config_get("dir")["dir"]) != folder:
            raise UserError("This Redis is not run by `newsloom up`. Back it up with `redis-cli --rdb FILE`.")
        saves = client.info("persistence")["rdb_saves"]
        client.bgsave(schedule=True)
        while (state := client.info("persistence"))["rdb_saves"] == saves or state["rdb_bgsave_in_progress"]:
            time.sleep(0.1)
    if state["rdb_last_bgsave_status"] != "ok":
        raise UserError(f"Redis could not write the snapshot. Check the free space in {folder}.")
    shutil.move(folder / "dump.rdb", target)


def restore_snapshot(snapshot: Path, home: Path) -> Path | None:
    """Returns where the state that it replaces was put, if there was any.

    With its log on, Redis ignores dump.rdb, so the snapshot becomes the base of a new log.
    """
    with snapshot.open("rb") as file:
        if file.read(5) != b"REDIS":
            raise UserError(f"{snapshot} is not a Redis snapshot. Make one with `newsloom backup FILE`.")
    log, staged = home / "redis" / "appendonlydir", home / "redis" / "restoring"
    staged.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(snapshot, staged / "appendonly.aof.1.base.rdb")
    (staged / "appendonly.aof.manifest").write_text(_MANIFEST)
    replaced = log.rename(log.with_name(f"replaced-{time.time_ns()}")) if log.exists() else None
    staged.rename(log)
    return replaced
