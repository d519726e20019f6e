"""A worker that lacks an enabled language's library stops, and the records wait for one that has it."""

import subprocess
import sys

from tests.live import PATIENCE, Service
from tests.support import article, inputs

WITHOUT_PYMORPHY = "import sys; sys.modules['pymorphy3'] = None; from newsloom.cli import main; main()"


def test_a_worker_without_an_extra_stops_and_loses_no_record(environment):
    with Service(environment, languages="ru") as service:
        service.engine.send(inputs([article("a", "The port strike went on, the union said.")]))
        command = [sys.executable, "-c", WITHOUT_PYMORPHY, "worker"]
        done = subprocess.run(command, env=service.environment, capture_output=True, timeout=PATIENCE)
        assert done.returncode == 1
        assert b"pymorphy3" in done.stderr.partition(b"pip install")[2]

        service.start()
        assert service.engine.settle(PATIENCE)
        status = service.engine.status()
        assert (status.accepted, status.rejected) == (1, 0)
