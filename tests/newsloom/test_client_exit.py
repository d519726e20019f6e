import subprocess
import sys

from tests.live import PATIENCE, addresses


def test_a_script_ends_although_it_leaves_its_client_open(tmp_path):
    script = "import newsloom; client = newsloom.Client(); print(client.embedded)"
    done = subprocess.run(
        [sys.executable, "-c", script], env=addresses(tmp_path), capture_output=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"False", b"")
