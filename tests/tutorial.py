"""Follows docs/tutorial.md as its reader would, with the `newsloom` that is on the environment's PATH."""

import json
import re
import subprocess
from contextlib import ExitStack, contextmanager

import httpx

from tests.live import PATIENCE, ROOT, free_port, until
from tests.mailbox import Mailbox
from tests.manual import blocks, curl


@contextmanager
def running(command, folder, environment):
    """A command that the reader leaves running in a terminal of its own."""
    with subprocess.Popen(["bash", "-c", f"exec {command}"], cwd=folder, env=environment) as process:
        try:
            yield
        finally:
            process.terminate()


def answers(address):
    try:
        return httpx.get(f"http://{address}/", trust_env=False).is_success
    except httpx.TransportError:
        return False


def follow_tutorial(folder, environment, up=None):
    """Runs every block but the installation, and checks what the page says will happen.

    The page's ports are replaced with free ones, and its mail server with a local one.
    `up` is a command to run in place of `newsloom up`.
    """
    environment = environment | {"no_proxy": "*"}
    feeds_port, http = str(free_port()), environment["NEWSLOOM_HTTP"]
    mailbox = Mailbox()
    page, replaced = re.subn(r'mailtos://[^"]+', mailbox.url, (ROOT / "docs" / "tutorial.md").read_text())
    assert replaced == 1
    install, *steps = blocks(page.replace("8700", feeds_port).replace("127.0.0.1:8600", http), "sh")
    assert install.startswith("uv tool install")

    def run(script):
        done = subprocess.run(
            ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        return " ".join(done.stdout.split())

    def rows(command):
        return json.loads("[" + run(f"newsloom {command} --json | paste -sd, -") + "]")

    printed, strike = {}, None
    with mailbox, ExitStack() as terminals:
        for step in steps:
            if step.startswith("newsloom up"):
                terminals.enter_context(running(up or step, folder, environment))
                until(lambda: answers(http))
                run(f"newsloom status --wait {PATIENCE}")
            elif "http.server" in step:
                terminals.enter_context(running(step, folder, environment))
                until(lambda: answers(f"127.0.0.1:{feeds_port}"))
            elif step.startswith("newsloom feeds list"):
                until(lambda step=step: run(step).split().count("ok") == 2)
            elif step.startswith("curl"):
                printed[step.strip()] = curl(step, folder)
            else:
                printed[step.splitlines()[-1]] = run(step.replace("STORY", strike) if strike else step)
            if step.endswith("newsloom stories\n"):
                stories = rows("stories --order size")
                assert [(story["articles"], story["voices"]) for story in stories] == [(2, 2), (1, 1)]
                strike = stories[0]["id"]
        assert rows("search ferry") == []

    assert strike in printed["newsloom stories"]
    start, end = printed["newsloom alerts --watch ferry"].split("NOVELTY")
    assert start.startswith("STORY")
    assert "strike ends with pay deal" in end
    assert "Articles matched: 3" in printed["newsloom watch show ferry"]
    assert printed["newsloom story STORY"].startswith("The Selwick ferry dispute")
    assert "Dunmere" in printed[f"curl 'http://{http}/api/search?q=library'"]
    [mail] = mailbox.received
    assert "3 articles" in printed["newsloom report selwick"]
    assert "3 articles" in mail.get_body("html").get_content()
    return printed
