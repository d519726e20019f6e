"""Who may read the local servers' data, and what a full disk leads to."""

import logging
import resource
import shutil
import sys
from types import SimpleNamespace

import pytest

from agents.core.downloads import fetched
from newsloom.connection import connect
from newsloom.local import servers
from newsloom.local.supervisor import Program, Supervisor
from newsloom.local.up import sole_use_of
from newsloom.logs import JsonFormatter
from newsloom.settings import load_settings
from newsloom.wiring import cluster
from stream.errors import UserError
from tests.live import addresses, until
from tests.support import EmbeddedService, article


@pytest.fixture
def disk(monkeypatch):
    """A disk with no room, until the test gives it some."""
    usage = SimpleNamespace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def test_the_generated_password_is_kept_masked_and_sent_only_to_its_own_server(tmp_path):
    environment = addresses(tmp_path)
    settings = load_settings(environment)
    servers.redis(settings)
    password = cluster(settings).current_redis_password()
    servers.redis(settings)
    assert f'requirepass "{password}"' in (tmp_path / "redis" / "redis.conf").read_text()
    assert '"***"' in JsonFormatter(settings).format(logging.makeLogRecord({"msg": password}))
    for other in (settings.redis.replace("127.0.0.1", "redis.example"), "redis://127.0.0.1:6379/0"):
        assert not cluster(load_settings(environment | {"NEWSLOOM_REDIS": other})).current_redis_password()


@pytest.mark.parametrize("name", ["USERNAME", "PASSWORD", "CA_FILE"])
def test_security_settings_that_would_go_unused_are_refused(tmp_path, name):
    with pytest.raises(UserError, match="does not use it"):
        load_settings(addresses(tmp_path) | {f"NEWSLOOM_KAFKA_{name}": "something"})


def test_a_folder_that_all_accounts_share_is_refused_and_left_as_it_is(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(UserError, match="is shared"), sole_use_of(tmp_path):
        pass
    assert tmp_path.stat().st_mode & 0o7777 == 0o1777


def test_an_export_with_no_room_says_so_and_keeps_the_earlier_files(tmp_path):
    client = EmbeddedService(article("a", "The ferry to Skarvik sails again.")).client
    client.export(tmp_path)
    earlier, limits = (
        {f: f.read_bytes() for f in tmp_path.iterdir()},
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(UserError, match=r"documents\.jsonl: the disk is full"):
            client.export(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == earlier


def test_up_a_download_and_a_command_each_name_a_full_disk(tmp_path, disk):
    def fail(folder):
        raise RuntimeError("failed to extract")

    with pytest.raises(UserError, match="is full"), sole_use_of(tmp_path):
        pass
    with pytest.raises(UserError, match="is full"):
        fetched(tmp_path / "model", "a model", fail)
    with pytest.raises(UserError, match="is full"), connect(load_settings(addresses(tmp_path))) as engine:
        len(engine.notes("any"))


def test_a_program_that_a_full_disk_ended_is_restarted_once_there_is_room(tmp_path, disk):
    said, runs = [], tmp_path / "runs"
    with Supervisor(tmp_path / "run", said.append) as supervisor:
        supervisor.start(Program("store", [sys.executable, "-c", f"open({str(runs)!r}, 'a').write('x')"]))
        until(runs.exists)
        supervisor.tend()
        supervisor.tend()
        [message] = said
        assert "is full" in message
        disk.free = 2**30
        until(lambda: supervisor.tend() or runs.read_text().startswith("xx"))
