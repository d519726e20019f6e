"""Snapshots of `up`'s Redis."""

import shutil
import subprocess
import time
from pathlib import Path

from newsloom.files import private_folder, replacing
from newsloom.local import programs
from newsloom.settings import Settings
from newsloom.wiring import cluster
from stream.errors import UserError
from stream.kafka.persistence import rewrite
from stream.kafka.store import RedisStore

_MANIFEST = b"file appendonly.aof.1.base.rdb seq 1 type b\n"


def save_snapshot(settings: Settings, target: Path) -> None:
    """Save Redis's state to `target`. An existing file is replaced only once the new one is complete."""
    folder, store = settings.home.resolve() / "redis", RedisStore(cluster(settings))
    with store.connection() as client:
        # A managed Redis refuses CONFIG, but `up` starts its own with a file in this folder.
        if Path(client.info("server").get("config_file", "")).parent != folder:
            raise UserError("This Redis is not run by `newsloom up`. Back it up with `redis-cli --rdb FILE`.")
    rewrite(store, "BGSAVE")
    _copy(folder / "dump.rdb", target)
    if target.resolve() != folder / "dump.rdb":
        (folder / "dump.rdb").unlink(missing_ok=True)


def restore_snapshot(snapshot: Path, settings: Settings) -> Path | None:
    """Replace Redis's state with a snapshot, and return the folder to which any old state was moved.

    With its append-only log on, Redis ignores dump.rdb, so the snapshot becomes the base of a new log.
    """
    check = programs.redis_server(settings.cache).with_name("redis-check-rdb")
    if subprocess.run([check, snapshot.resolve()], capture_output=True).returncode:
        raise UserError(
            f"{snapshot} is cut short, damaged or not a Redis snapshot. The state has not been touched. "
            "Use another file that `newsloom backup` made."
        )
    folder = private_folder(settings.home / "redis")
    log, staged = folder / "appendonlydir", private_folder(folder / "restoring")
    _copy(snapshot, staged / "appendonly.aof.1.base.rdb")
    with replacing(staged / "appendonly.aof.manifest") as file:
        file.write(_MANIFEST)
    replaced = log.rename(log.with_name(f"replaced-{time.time_ns()}")) if log.exists() else None
    staged.rename(log)
    return replaced


def _copy(source: Path, target: Path) -> None:
    with source.open("rb") as original, replacing(target, 0o600) as copy:
        shutil.copyfileobj(original, copy)
