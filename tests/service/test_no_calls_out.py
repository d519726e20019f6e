"""Once the models are downloaded, a run connects only to its own stores.

Native libraries open sockets unseen by Python, so the operating system is asked for them.
"""

import select
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest

from newsloom.models import fetch_models
from newsloom.sample import SAMPLE
from newsloom.settings import load_settings
from tests.live import PATIENCE, Service, addresses, newsloom, until
from tests.support import EmbeddedService, sample


class Observer:
    """Sees the connections of the processes that it starts, and of their children."""

    def __init__(self, home):
        self.home, self.processes, self.peers = home, [], set()
        # A web request may be too brief to be seen open, but it stays in this proxy's queue.
        self.proxy = socket.create_server(("127.0.0.1", 0))
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.watch)

    def environment(self, base):
        """Without the variables, such as CI, that would turn a library's telemetry off for us."""
        proxy = f"http://127.0.0.1:{self.proxy.getsockname()[1]}"
        return {
            **{name: value for name, value in base.items() if name.startswith(("NEWSLOOM", "PYTHONPATH"))},
            **dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), proxy),
            "NEWSLOOM_CACHE": str(load_settings(base).cache),
            "HOME": str(self.home),
        }

    def start(self, *arguments, environment, **options):
        command = [sys.executable, *map(str, arguments)]
        self.processes.append(psutil.Popen(command, env=self.environment(environment), **options))
        return self.processes[-1]

    def watch(self):
        while not self.stopping.wait(0.02):
            for parent in self.processes:
                with suppress(psutil.Error):
                    for process in (parent, *parent.children(recursive=True)):
                        self.peers |= {tuple(c.raddr) for c in process.net_connections() if c.raddr}

    def proxy_was_called(self):
        return bool(select.select([self.proxy], [], [], 0)[0])

    def files(self):
        """Telemetry may wait to call out, but ONNX Runtime's stores a device id at once."""
        return [path for path in self.home.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")
def models():
    fetch_models(EmbeddedService(sample()[0]).settings.cache)


@pytest.fixture
def observer(tmp_path_factory):
    observer = Observer(tmp_path_factory.mktemp("home"))
    observer.thread.start()
    yield observer
    observer.stopping.set()
    observer.thread.join()
    observer.proxy.close()
    for process in observer.processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def test_the_embedded_engine_connects_to_nothing(models, observer, tmp_path):
    command = ("-m", "newsloom", "analyze", SAMPLE, "--out", tmp_path / "out")
    assert observer.start(*command, environment=addresses(tmp_path)).wait(PATIENCE) == 0
    assert (observer.peers, observer.proxy_was_called(), observer.files()) == (set(), False, [])


def test_a_worker_and_the_server_connect_only_to_kafka_and_redis(models, observer, environment):
    with Service(environment) as service:
        worker = observer.start("-m", "newsloom", "worker", environment=service.environment)
        server = observer.start("-m", "newsloom", "serve", environment=service.environment)
        until(lambda: service.engine.status().workers)
        newsloom("publish", SAMPLE, environment=observer.environment(service.environment))
        service.settle()
        assert service.alerts("polarization")
        until(lambda: any(c.status == psutil.CONN_LISTEN for c in server.net_connections()))
        for process in (worker, server):
            process.terminate()
            process.wait(PATIENCE)
    stores = urlsplit(f"//{service.settings.kafka}"), urlsplit(service.settings.redis)
    assert observer.peers == {(store.hostname, store.port) for store in stores}
    assert (observer.proxy_was_called(), observer.files()) == (False, [])


def test_the_observer_sees_a_native_connection_and_a_brief_request(observer, tmp_path):
    program = """
import ctypes, socket, struct, sys, urllib.request
port, unseen = int(sys.argv[1]), socket.socket()
address = struct.pack("H", socket.AF_INET) + struct.pack("!H4B8x", port, 127, 0, 0, 1)
ctypes.CDLL(None).connect(unseen.fileno(), address, len(address))
input()
try:
    urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=0.01)
except OSError:
    pass
"""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        child = observer.start(
            "-c", program, address[1], environment=addresses(tmp_path), stdin=subprocess.PIPE
        )
        until(lambda: observer.peers == {address})
        assert not observer.proxy_was_called()
        child.communicate(b"\n", PATIENCE)
        assert observer.proxy_was_called()


def test_importing_newsloom_leaves_the_environment_alone(observer, tmp_path):
    program = """
import os, sys
before = dict(os.environ)
import newsloom.wiring, agents.text.inference, agents.core.downloads
assert os.environ == before and "onnxruntime" not in sys.modules
"""
    assert observer.start("-c", program, environment=addresses(tmp_path)).wait(PATIENCE) == 0


def test_a_model_s_download_does_not_describe_the_machine(observer, tmp_path):
    program = """
import os, pathlib, sys
os.environ.update(HF_ENDPOINT=sys.argv[1], no_proxy="127.0.0.1", AI_AGENT="an-editor")
from agents.core.downloads import hub_model
hub_model(pathlib.Path(sys.argv[2]), "harbour/model", "0" * 40, {"weights": "0" * 64})
"""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{hub.getsockname()[1]}"
        observer.start("-c", program, url, tmp_path, environment=addresses(tmp_path))
        with hub.accept()[0] as connection:
            request = connection.recv(4096)
            observer.processes[-1].kill()
    assert b"hf_hub/" in request
    assert b"; agent/" not in request
