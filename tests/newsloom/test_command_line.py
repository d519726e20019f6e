"""What users meet when something is wrong, and what they install."""

import json
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import pytest

from agents.core.downloads import fetched
from newsloom.logs import JsonFormatter
from newsloom.sample import SAMPLE
from newsloom.settings import Settings, load_settings
from newsloom.webhooks.config import Webhook
from stream.errors import Unavailable, UserError
from tests.live import ROOT, addresses, newsloom


def test_help_loads_nothing_heavy():
    code = "import sys, newsloom.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"numpy", "spacy", "faust", "aiokafka", "redis", "fastapi", "scipy", "httpx"} & set(loaded)


def test_reading_the_tables_loads_neither_kafkas_client_nor_scipy():
    code = "import sys, newsloom.cli, stream.kafka.client, agents.polarization.camps; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"aiokafka", "scipy"} & set(loaded)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (["status"], "Cannot reach Redis"),
        (["alerts", "--follow"], "Cannot reach Redis"),
        (["worker"], "Cannot reach Redis"),
        (["publish", SAMPLE], "Cannot reach Kafka"),
    ],
)
@pytest.mark.slow
def test_with_the_service_down_a_command_says_what_to_do(tmp_path, command, advice):
    done = newsloom(*command, environment=addresses(tmp_path), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert advice in done.stderr
    assert "newsloom up" in done.stderr


def test_analyze_fails_only_if_nothing_was_accepted(tmp_path):
    environment, news = addresses(tmp_path), tmp_path / "news.jsonl"
    news.write_text('{"id": "empty"}\n{"text": 5, "entities": 1}\n')
    assert newsloom("analyze", news, "--out", tmp_path, environment=environment, check=False).returncode == 1
    news.write_text('{"id": "empty"}\n{"text": "The ferry sailed on time."}\n')
    done = newsloom("analyze", news, "--out", tmp_path, environment=environment)
    assert "1 accepted, 1 rejected" in done.stderr
    assert json.loads((tmp_path / "rejected.jsonl").read_text())["sender"].endswith("news.jsonl:1")


def settings_from(tmp_path, text="", **variables):
    (tmp_path / "settings.toml").write_text(text)
    named = {f"NEWSLOOM_{name.upper()}": value for name, value in variables.items()}
    return load_settings({"NEWSLOOM_SETTINGS": str(tmp_path / "settings.toml"), **named})


def test_the_environment_overrules_the_file(tmp_path):
    settings = settings_from(tmp_path, 'prefix = "desk"\npartitions = 2\nhome = "~/news"', partitions="8")
    assert (settings.prefix, settings.partitions, settings.home) == ("desk", 8, Path.home() / "news")


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("", {"partitions": "many"}, "NEWSLOOM_PARTITIONS is wrong"),
        ("", {"partitions": "0"}, "at least 1"),
        ("", {"graph_half_life_days": "nan"}, "NEWSLOOM_GRAPH_HALF_LIFE_DAYS"),
        ("", {"kafka": "localhost"}, "HOST:PORT"),
        ("", {"http": "127.0.0.1:99999"}, "HOST:PORT"),
        ("", {"redis": "127.0.0.1:6380"}, "must be a URL"),
        ("", {"redis": "redis://127.0.0.1:port/0"}, "must be a URL"),
        ("", {"redis": "redis://127.0.0.1:99999/0"}, "must be a URL"),
        ("", {"prefix": "a b*"}, "letters, digits"),
        ("", {"partitons": "2"}, "Did you mean NEWSLOOM_PARTITIONS"),
        ("prefx = 'a'", {}, "Did you mean prefix"),
        ("prefix = ", {}, "Cannot read the settings"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, variables, message):
    with pytest.raises(UserError, match=message):
        settings_from(tmp_path, text, **variables)


def test_every_setting_is_documented():
    docs = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [f.name for f in fields(Settings) if f"NEWSLOOM_{f.name.upper()}" not in docs] == []


def test_logs_hold_no_secret():
    settings = Settings(redis="rediss://:hunter%402@127.0.0.1:1/0", kafka_password="swordfish")
    record = logging.makeLogRecord({"msg": f"{settings.redis} hunter@2 swordfish", "levelname": "ERROR"})
    assert (
        json.loads(JsonFormatter(settings).format(record))["message"] == "rediss://:***@127.0.0.1:1/0 *** ***"
    )


def test_a_broken_download_is_reported_and_begun_again_once(tmp_path):
    folder, calls = tmp_path / "model", []

    def broken(to):
        (to / "half").touch()
        raise ConnectionError("the line dropped")

    with pytest.raises(Unavailable, match=r"Could not download the model .* the line dropped"):
        fetched(folder, "the model", broken)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: fetched(folder, "the model", calls.append), range(4))) == {folder}
    assert calls == [folder]
    assert not (folder / "half").exists()


def test_reading_a_web_page_prints_no_warning(tmp_path):
    (page := tmp_path / "ferry.html").write_text("<html><body><p>The ferry sailed on time.</p></body></html>")
    done = newsloom("publish", page, "--dry-run", environment=addresses(tmp_path))
    assert done.stderr.startswith("Would send 1 article")


def test_printed_settings_show_no_secret():
    secret = "hunter2-hunter2-hunter2"
    names = [each.name for each in fields(Settings) if each.name.endswith(("password", "token"))]
    hook = Webhook(name="desk", url=f"http://127.0.0.1/{secret}", format="slack")
    printed = repr(
        Settings(redis=f"redis://:{secret}@host", webhooks=(hook,), **dict.fromkeys(names, secret))
    )
    assert "kafka_username" in printed and secret not in printed
