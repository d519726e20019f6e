import os
import signal
import socket

import psutil
import pytest
import redis

from newsloom.sample import SAMPLE
from tests.live import Service, addresses, newsloom, until
from tests.support import sample


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def gone(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


def test_up_restarts_its_children_leaves_none_behind_and_resumes_from_a_backup(tmp_path):
    home, records = tmp_path / "my home é", SAMPLE.read_text().splitlines(keepends=True)
    home.mkdir()
    home.chmod(0o755)  # as 0.1.0 could leave it
    with Service(addresses(home)) as service:
        said = tmp_path / "up.txt"
        with said.open("w") as file:
            up = service.spawn("up", "--workers", "1", stderr=file)
        service.run("status", "--wait", "600")
        service.run("publish", "-", input="".join(records[:20]))
        [status] = service.json("status", "--wait", "120")
        listening = [
            c for p in descendants(up) for c in p.net_connections() if c.status == psutil.CONN_LISTEN
        ]
        assert {c.laddr.ip.removeprefix("::ffff:") for c in listening} == {"127.0.0.1"}
        assert "`newsloom up` is running" in service.run("up", check=False).stderr

        service.run("backup", tmp_path / "backup.rdb")
        service.run("search", "flood")
        for private in (home, home / "redis", home / "kafka", home / "search", tmp_path / "backup.rdb"):
            assert private.stat().st_mode & 0o077 == 0, private
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(service.settings.redis).ping()
        stranger = service.run("stories", check=False, extra={"NEWSLOOM_HOME": str(tmp_path / "other")})
        assert "its NEWSLOOM_HOME" in stranger.stderr
        password = service.redis.config_get("requirepass")["requirepass"]
        shown = [f"{p.cmdline()} {p.environ()}" for p in descendants(up)]
        shown += [log.read_text() for log in (said, *home.glob("run/*.log"))]
        assert len(password) >= 32
        assert password not in "".join(shown)

        until(lambda: "newsloom is up" in said.read_text())
        os.kill(status["workers"][0]["pid"], signal.SIGKILL)
        service.run("publish", "-", input="".join(records[20:]))
        [status] = service.json("status", "--wait", "120")
        assert status["accepted"] == len(sample())
        assert "Restarting worker-1. Signal 9 ended it." in said.read_text()
        documents, alerts = service.documents, sorted(alert["id"] for alert in service.alerts())

        children = descendants(up)
        up.kill()
        until(lambda: gone(children), 30)

        whole, log = (tmp_path / "backup.rdb").read_bytes(), home / "redis" / "appendonlydir"
        state = {file: file.read_bytes() for file in log.iterdir()}
        for damaged in (whole[: len(whole) // 2], whole[:-1], whole[:-20] + b"?" + whole[-19:], b""):
            (tmp_path / "damaged.rdb").write_bytes(damaged)
            assert "cut short" in service.run("restore", tmp_path / "damaged.rdb", check=False).stderr
        assert {file: file.read_bytes() for file in log.iterdir()} == state

        service.run("restore", tmp_path / "backup.rdb")
        up = service.spawn("up", "--workers", "1")
        [status] = service.json("status", "--wait", "600")
        assert status["accepted"] == len(sample())
        assert service.documents == documents
        assert sorted(alert["id"] for alert in service.alerts()) == alerts
        assert sorted({alert["id"] for alert in service.topic("alerts")}) == alerts

        children = descendants(up)
        up.terminate()
        assert up.wait(120) == 0
        assert gone(children)


@pytest.mark.parametrize("setting", ["NEWSLOOM_KAFKA", "NEWSLOOM_REDIS", "NEWSLOOM_HTTP"])
def test_up_names_a_port_that_is_taken(tmp_path, setting):
    environment = addresses(tmp_path)
    port = int(environment[setting].rpartition(":")[2].removesuffix("/0"))
    with socket.create_server(("127.0.0.1", port)):
        done = newsloom("up", environment=environment, check=False)
    assert done.returncode == 1
    assert f"127.0.0.1:{port}" in done.stderr
    assert setting in done.stderr
