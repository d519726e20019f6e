"""Checks a release: `python -m benchmarks.wheel`.

It builds the wheel, and installs it with the example analysis in a new environment outside the checkout.
There it follows the tutorial on `newsloom up`, and runs the example on the sample.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.live import ROOT, addresses
from tests.tutorial import follow_tutorial

UV = Path(sys.executable).with_name("uv")
EXAMPLE = """
import sys, newsloom
from newsloom.sample import SAMPLE
assert newsloom.__file__.startswith(sys.prefix), newsloom.__file__
news = newsloom.analyze(SAMPLE)
assert news.tolls()[0].deaths == 31 and news.alerts(kind="toll")
print(news.tolls()[0].sentence)
"""


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        python = folder / "venv" / "bin" / "python"
        subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
        subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, folder / "venv"], check=True)
        options = ["--quiet", "--compile-bytecode", "--python", python, "-c", ROOT / "constraints.txt"]
        packages = [*folder.glob("*.whl"), ROOT / "examples" / "tolls"]
        subprocess.run([UV, "pip", "install", *options, *packages], check=True)

        environment = addresses(folder / "home")
        environment["PATH"] = f"{python.parent}{os.pathsep}{environment['PATH']}"
        del environment["PYTHONPATH"]
        (reader := folder / "tutorial").mkdir()
        for command, printed in follow_tutorial(reader, environment).items():
            print(f"$ {command}\n{printed}")
        subprocess.run([python, "-c", EXAMPLE], cwd=reader, env=environment, check=True)
    print("The wheel runs the tutorial and the example analysis.")


if __name__ == "__main__":
    main()
