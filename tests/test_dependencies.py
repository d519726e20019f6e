"""What pyproject.toml declares is what the code imports, and a missing extra says how to install it."""

import ast
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agents.core.extras import EXTRAS, require_extra
from agents.core.query import Results
from stream.errors import Unavailable

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("stream", "agents", "newsloom")
SAMPLE = str(ROOT / "newsloom" / "sample" / "news.jsonl")


def imported_modules():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def run_without_extras(folder, *arguments, **settings):
    hidden = [module for module, _ in EXTRAS.values()]
    script = (
        f"import os, sys; sys.path.insert(0, {str(ROOT)!r}); sys.modules.update(dict.fromkeys({hidden}));"
        f"os.environ.update({settings}); from newsloom.cli import main; main()"
    )
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=folder, capture_output=True, text=True
    )


def test_the_declared_libraries_are_the_imported_ones():
    modules = set(imported_modules()) - set(PACKAGES) - sys.stdlib_module_names
    modules.add("pymorphy3")  # spaCy imports it for Russian
    modules.add("ml_dtypes")  # onnx imports it, and one release is ruled out
    providers = packages_distributions()
    declared = PROJECT["dependencies"] + [requirement for _, requirement in EXTRAS.values()]
    assert {canonicalize_name(providers[module][0]) for module in modules} == {
        canonicalize_name(Requirement(line).name) for line in declared
    }


def test_the_extras_in_the_code_are_those_of_the_package():
    extras = PROJECT["optional-dependencies"]
    assert {name: extras[name] for name in EXTRAS} == {name: [line] for name, (_, line) in EXTRAS.items()}
    assert Requirement(*extras["all"]).extras == set(EXTRAS)


def test_the_command_suits_an_environment_without_pip(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    monkeypatch.setitem(sys.modules, "pip", None)
    with pytest.raises(Unavailable) as raised:
        require_extra("japanese", "Japanese")
    command = shlex.split(str(raised.value).partition(": ")[2])
    assert command == ["uv", "pip", "install", "--python", sys.executable, "sudachipy>=0.6.8,<0.7"]


def test_results_name_the_extra_for_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(Unavailable, match=r"pip install.* pandas$"):
        Results().to_pandas()


@pytest.mark.parametrize(
    ("arguments", "library"),
    [
        (["languages", "enable", "ja"], "sudachipy"),
        (["opinion", "compare", SAMPLE], "scikit-learn"),
        (["opinion", "train", SAMPLE, "--out", "model.json.gz"], "scikit-learn"),
        (["evaluate", "novelty", SAMPLE], "scikit-learn"),
    ],
)
@pytest.mark.slow
def test_a_command_that_lacks_its_extra_says_how_to_install_it(tmp_path, arguments, library):
    done = run_without_extras(tmp_path, *arguments)
    assert done.returncode == 1
    assert library in done.stderr.partition("pip install")[2]


@pytest.mark.slow
def test_an_enabled_language_without_its_extra_stops_the_run_and_rejects_nothing(tmp_path):
    done = run_without_extras(tmp_path, "analyze", SAMPLE, "--out", "out", NEWSLOOM_LANGUAGES="ru")
    assert done.returncode == 1
    assert "pymorphy3" in done.stderr.partition("pip install")[2]
    assert not list(tmp_path.glob("out/rejected*"))


@pytest.mark.slow
def test_languages_that_are_not_enabled_need_no_extra(tmp_path):
    (tmp_path / "news.jsonl").write_text(
        '{"text": "The port strike went on, the union said."}\n'
        '{"text": "Забастовки в порту продолжаются.", "lang": "ru"}\n'
        '{"text": "港のストライキが続いている。", "lang": "ja"}\n'
    )
    done = run_without_extras(tmp_path, "analyze", "news.jsonl", "--out", "out", NEWSLOOM_LANGUAGES="en")
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "out" / "documents.jsonl").read_text().splitlines()) == 3
