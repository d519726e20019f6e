"""Forgotten text leaves the files of a real Redis, and a withdrawn reference those of a real Kafka."""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import replace

from aiokafka import AIOKafkaProducer
from zstandard import ZstdError

from agents.depth.tables import PAGES
from agents.stories.tables import TOMBSTONES
from newsloom.erasure import erasure
from newsloom.wiring import cluster, topology
from stream.compression import MAGIC, decompressed
from stream.kafka.erasure import Eraser
from tests.live import Service, until
from tests.service.test_existing_topics import open_as_a_worker
from tests.support import article, correction


def with_compressed_rows(content):
    """A file's bytes, and then the JSON of each compressed row among them."""
    yield content
    for frame in re.finditer(re.escape(MAGIC), content):
        with suppress(ZstdError):
            yield decompressed(content[frame.start() : frame.start() + 100_000])


def on_disk(folder, pattern, word):
    """Redis and Kafka delete files meanwhile. One that is gone holds nothing."""
    for file in folder.glob(pattern):
        with suppress(FileNotFoundError, IsADirectoryError):
            if any(word in part.lower() for part in with_compressed_rows(file.read_bytes())):
                return True
    return False


def test_forgotten_text_leaves_rediss_files_after_a_refusal_and_a_crash(environment):
    with Service(environment, erase_minutes=0.01) as service:
        redis, folder = service.redis, service.settings.home / "redis"
        redis.config_set("rdbcompression", "no")  # or the words could not be searched for
        service.start()
        service.send(article("a", "The quillfeather was seen."), article("b", "A marrowgate opened."))
        redis.save()
        assert on_disk(folder, "appendonlydir/*", b"quillfeather")
        assert on_disk(folder, "dump.rdb", b"quillfeather")

        redis.execute_command("ACL", "SETUSER", "default", "-bgrewriteaof")
        try:
            service.send(correction("forget", source="Wire", id="a"))
            [warning] = until(lambda: service.engine.status().warnings)
            assert "Redis refused BGREWRITEAOF" in warning
            assert "Forgotten text may still be in" in service.run("status").stdout
            service.kill()
        finally:
            redis.execute_command("ACL", "SETUSER", "default", "+bgrewriteaof")
        assert on_disk(folder, "**/*", b"quillfeather")

        service.environment["NEWSLOOM_ERASE_MINUTES"] = "0.02"
        service.start()
        until(lambda: not service.engine.status().warnings)
        until(lambda: not on_disk(folder, "**/*", b"quillfeather"))
        assert on_disk(folder, "appendonlydir/*", b"marrowgate")


def publish(service, *keyed):
    """As a plain client does, without compression."""

    async def run():
        async with AIOKafkaProducer(bootstrap_servers=service.settings.kafka) as producer:
            for key, record in keyed:
                value = json.dumps(record).encode()
                await producer.send_and_wait(f"{service.settings.prefix}.references", value, key)

    asyncio.run(run())
    service.settle()


def test_a_withdrawn_reference_leaves_its_topic_and_the_others_survive_a_rebuild(environment):
    def subjects():
        return sorted(page.subject for _, page in service.view.rows(PAGES))

    def withdraw(subject, word):
        assert on_disk(data, files, word)
        service.send(correction("forget", source="reference", id=subject))
        until(lambda: not on_disk(data, files, word))
        service.settle()
        assert word.decode() not in service.stored_text().lower()

    with Service(environment, erase_minutes=0.01) as service:
        data, files = (
            service.settings.home / "kafka" / "data",
            f"{service.settings.prefix}.references-*/*.log*",
        )
        pages = [
            {"title": "Skarvik", "extract": "It has a pikestaff."},
            {"title": "Varn", "extract": "An isle."},
        ]
        service.start()
        publish(
            service,
            (b"same", {"subject": "Tarn", "text": "Tarn is a lake.", "lang": "en"}),
            (b"same", {"subject": "SKARVIK", "text": "Skarvik has a pikestaff.", "lang": "en"}),
            (None, {"query": {"pages": pages}}),
            (None, {"subject": "Orlen", "text": "Orlen has a wyvern.", "lang": "en"}),
        )
        withdraw("skarvik", b"pikestaff")
        assert subjects() == ["Orlen", "Tarn", "Varn"]
        publish(service, (None, {"subject": "Skarvik", "text": "Skarvik is a town.", "lang": "en"}))
        withdraw("Orlen", b"wyvern")
        status = service.engine.status()
        assert (status.accepted, status.rejected, status.losses, status.warnings) == (7, 0, [], [])
        assert subjects() == ["Skarvik", "Tarn", "Varn"]

        service.stop()
        service.wipe_redis()
        service.start()
        service.settle()
        status = service.engine.status()
        assert (status.accepted, status.rejected, status.losses) == (5, 0, [])
        assert subjects() == ["Skarvik", "Tarn", "Varn"]


def test_redis_is_rewritten_only_after_a_removal_and_once_in_the_stated_time(environment):
    def rewrites(write, minutes):
        """How many a new worker starts when it finds this write number among the tombstones."""

        async def run():
            config = replace(erasure(service.settings), seconds=minutes * 60)
            eraser = Eraser(cluster(service.settings), topology(service.settings), config)
            await eraser._round("Redis's files", eraser._rewrite_redis)
            await eraser._broker.close()

        if write:
            service.redis.zadd(f"{service.settings.prefix}:order:{TOMBSTONES.name}:0", {"a": write})
        before = service.redis.info()["aof_rewrites"]
        asyncio.run(run())
        return service.redis.info()["aof_rewrites"] - before

    with Service(environment) as service:
        open_as_a_worker(service.settings)
        steps = (0, 15), (1, 15), (2, 15), (2, 0), (2, 0)
        assert [rewrites(*step) for step in steps] == [0, 1, 0, 1, 0]


def test_a_warning_may_be_cleared_while_the_warnings_are_read(environment):
    with Service(environment) as service:
        notes = service.engine.notes("warnings")
        notes.update({"a": "First", "b": "Second"})
        reading = iter(notes.values())
        first = next(reading)
        notes.clear()
        assert {first, *reading} == {"First", "Second"}
