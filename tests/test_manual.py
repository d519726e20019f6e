"""Checks the manual's examples and cross-references against the product.

The tutorial and the Python page also run from start to end: see service/test_tutorial.py and test_client.py.
"""

import json
import os
import re
import shlex
import shutil
import tomllib
from dataclasses import fields

import pytest
import typer

from agents.intake.validation import validate
from agents.registry import ENTRY_POINT_GROUP
from newsloom.cli import app
from newsloom.sample import SAMPLE
from newsloom.settings import FILE_VARIABLE, Settings, load_settings
from tests.manual import FENCED, ROOT, blocks, curl, run_examples
from tests.support import EmbeddedService
from tests.web import serving

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("training/cards/*.md")])
# The change log names commands, settings and files that no longer exist.
CURRENT = [page for page in PAGES if page.name != "CHANGELOG.md"]
COMMANDS = typer.main.get_command(app)
EXAMPLE_NAMES = {"NEWSLOOM_TOLLS_MINIMUM", "tolls", "toll"}  # these come with examples/tolls


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text())


def inline_code(page):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose(page))]


def shell_lines(page):
    return [line for block in blocks(page.read_text(), "sh") for line in block.splitlines()]


def arguments_of(line):
    """The words after `newsloom`, up to any pipe or redirection. None if the line runs something else."""
    if found := re.match(r"(?:\w+=\S+ )*newsloom ((?:(?! [<>|]).)*)", line):
        words = shlex.split(found[1], comments=True)
        return None if EXAMPLE_NAMES & set(words) else words
    return None


def fault_in(words, *, whole):
    """What the command line would refuse. A mention that is not `whole` may leave out arguments."""
    command = COMMANDS
    while words and hasattr(command, "commands") and not words[0].startswith(("-", "...")):
        if words[0] not in command.commands:
            return f"no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    known = {"--help", *(name for one in command.params for name in (*one.opts, *one.secondary_opts))}
    if unknown := set(re.findall(r"(?:^| |\[)(--[\w-]+)", " ".join(words))) - known:
        return f"no option {unknown}"
    if whole and "--help" not in words:
        try:
            command.make_context("newsloom", words)
        except typer.BadParameter as error:
            # The files in the examples are the reader's own.
            return None if "does not exist" in error.format_message() else error.format_message()
    return None


@each(CURRENT)
def test_commands_parse(page):
    lines = [(line, True) for line in shell_lines(page)] + [(code, False) for code in inline_code(page)]
    faults = {line: fault_in(words, whole=whole) for line, whole in lines if (words := arguments_of(line))}
    assert {line: fault for line, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("line", ["storys", "stories --sise 3", "stories --order height", "correct merge A"])
def test_a_wrong_command_would_be_noticed(line):
    assert fault_in(line.split(), whole=True)


def test_records_and_settings_files_are_valid(tmp_path):
    text = "".join(page.read_text() for page in CURRENT)
    records = [line for block in blocks(text, "json") for line in block.splitlines()]
    assert records
    for record in records:
        keys = json.loads(record).keys()
        topics = {"action": "corrections", "label": "feedback", "query": "watches"}
        topic = next((topic for key, topic in topics.items() if key in keys), "articles")
        assert validate(topic, record.encode(), 1_714_550_400), record
    for block in blocks(text, "toml"):
        if project := tomllib.loads(block).get("project"):
            assert block in (ROOT / "examples" / "tolls" / "pyproject.toml").read_text()
            assert ENTRY_POINT_GROUP in project["entry-points"]
        else:
            (tmp_path / "settings.toml").write_text(block.replace("YOUR_KEY", "a" * 44))
            assert load_settings({FILE_VARIABLE: str(tmp_path / "settings.toml")}) != Settings()


@each([page for page in CURRENT if blocks(page.read_text(), "python") and page.name != "python.md"])
def test_python_runs(page, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "tolls")
    monkeypatch.setenv(FILE_VARIABLE, os.devnull)
    names = run_examples(page.read_text())
    if "test_conformance" in names:
        names["test_conformance"](names["CHECKS"][-1])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each(CURRENT)
def test_settings_paths_and_modules_exist(page):
    settings = {f"NEWSLOOM_{field.name.upper()}" for field in fields(Settings)}
    named = set(re.findall(r"NEWSLOOM_[A-Z_]*[A-Z]", page.read_text()))
    assert named - settings - EXAMPLE_NAMES - {FILE_VARIABLE} == set()

    folders = "agents|stream|newsloom|tests|training|benchmarks|examples|docs"
    paths = [code for code in inline_code(page) if re.fullmatch(rf"({folders})/[\w./-]*", code)]
    assert [path for path in paths if not (ROOT / path).exists()] == []

    modules = re.findall(r"python -m ((?:benchmarks|training)[\w.]*\w)", page.read_text())
    files = [ROOT / module.replace(".", "/") for module in modules]
    assert [file for file in files if not file.is_dir() and not file.with_suffix(".py").exists()] == []


def test_every_page_is_linked_from_the_readme_and_every_block_names_its_language():
    readme = (ROOT / "README.md").read_text()
    assert [
        page.name for page in ROOT.glob("docs/**/*.md") if f"({page.relative_to(ROOT)}" not in readme
    ] == []
    # A block of commands without `sh` would escape the checks above.
    unnamed = [block for page in CURRENT for block in blocks(page.read_text(), "")]
    assert [block for block in unnamed if re.search(r"^newsloom ", block, re.MULTILINE)] == []


@pytest.mark.slow
def test_routes_exist_and_the_curl_examples_succeed(tmp_path):
    text = "".join(page.read_text() for page in CURRENT)
    shutil.copy(SAMPLE, tmp_path / "news.jsonl")
    with serving(EmbeddedService()) as client:
        routes = client.get("/openapi.json").json()["paths"].keys()
        named = set(re.findall(r"(?:[` ]|:8600)(/api/[\w./]*\w)", text))
        assert named - routes == {"/api/query/tolls"}
        # A stream (`curl -N`) never ends, so only its route is checked.
        examples = [line for page in CURRENT for line in shell_lines(page) if re.match("curl (?!-N)", line)]
        assert examples
        for example in examples:
            assert curl(example.replace("127.0.0.1:8600", client.base_url.netloc.decode()), tmp_path)
