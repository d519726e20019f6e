import os
import sys
from pathlib import Path

from tests.tutorial import follow_tutorial


def test_the_tutorial_works_as_written(service, tmp_path):
    """Kafka, Redis and a worker already run, so `serve` supplies the rest of `up`."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    follow_tutorial(tmp_path, service.environment | {"PATH": path}, up="newsloom serve")
