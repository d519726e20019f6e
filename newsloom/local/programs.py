"""Fetches Kafka, Java and Redis, at pinned versions."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path, PurePosixPath

from agents.core.downloads import conda_program, fetched
from newsloom.cli.terminal import progress

KAFKA_VERSION = "4.0.2"  # kafka.sha256 lists its jars, by their paths in a Maven repository
JAVA_VERSION = "21.0.10"
REDIS_VERSION = "7.2.11"


def redis_server(cache: Path) -> Path:
    return conda_program(cache, "redis-server", REDIS_VERSION) / "bin" / "redis-server"


def java(cache: Path) -> Path:
    return conda_program(cache, "openjdk", JAVA_VERSION) / "lib" / "jvm" / "bin" / "java"


def kafka_jars(cache: Path) -> Path:
    return fetched(cache / f"kafka-{KAFKA_VERSION}", f"Apache Kafka {KAFKA_VERSION}", _fetch_jars)


def _fetch_jars(folder: Path) -> None:
    from jgo.maven import MavenContext

    repository = folder / "repository"
    maven = MavenContext(repo_cache=repository, timeout=30)

    def fetch(line: str) -> None:
        expected, path = line.split()
        *group, name, version, _ = PurePosixPath(path).parts
        jar = Path(maven.project(".".join(group), name).at_version(version).artifact().resolve())
        if hashlib.sha256(jar.read_bytes()).hexdigest() != expected:
            raise ValueError(f"{jar.name} does not have the expected SHA-256 sum")
        jar.rename(folder / jar.name)

    lines = files(__package__).joinpath("kafka.sha256").read_text().splitlines()
    with progress("Kafka", len(lines)) as advance, ThreadPoolExecutor(4) as pool:
        for _ in pool.map(fetch, lines):
            advance(1)
    shutil.rmtree(repository)
