import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live import ROOT, addresses
from tests.support import sample

UV = Path(sys.executable).with_name("uv")


def wheel(folder):
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda _: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
@pytest.mark.slow
def test_an_installed_copy_analyses_the_sample_outside_the_checkout(tmp_path, source):
    target = tmp_path / "installed"
    install = [UV, "pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", target]
    subprocess.run([*install, source(tmp_path)], check=True)

    # With -S no .pth file is read, so the dependencies are found and the checkout is not.
    environment = addresses(tmp_path) | {
        "PYTHONPATH": os.pathsep.join([str(target), *site.getsitepackages()])
    }
    command = [sys.executable, "-S", target / "bin" / "newsloom", "analyze", "--out", "out"]
    subprocess.run(
        [*command, target / "newsloom/sample/news.jsonl"], cwd=tmp_path, env=environment, check=True
    )
    assert len((tmp_path / "out" / "documents.jsonl").read_text().splitlines()) == len(sample()) - 1
    assert (tmp_path / "out" / "rejected.jsonl").read_text() == ""
    assert (target / "newsloom" / "local" / "kafka.sha256").exists()
