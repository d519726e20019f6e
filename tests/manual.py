"""Reads the examples in the manual, and runs those in Python as a notebook would."""

import ast
import asyncio
import re
import shlex

import httpx

from tests.live import PATIENCE, ROOT

PYTHON_PAGE = (ROOT / "docs" / "guides" / "python.md").read_text()
EMBEDDED, SERVICE = PYTHON_PAGE.split("## The running service")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(text, language):
    return [code for named, code in FENCED.findall(text) if named == language]


def curl(line, folder):
    """Makes the request of a `curl URL [-d DATA]` example, so that the tests do not need curl itself."""
    _, url, *options = shlex.split(line)
    body = None
    if options:
        option, body = options
        assert option in ("-d", "--data-binary"), line
        body = (folder / body[1:]).read_bytes() if body.startswith("@") else body
    headers = {"Content-Type": "application/x-www-form-urlencoded"} if body else {}  # as curl sends
    method = "POST" if body else "GET"
    reply = httpx.request(method, url, content=body, headers=headers, timeout=PATIENCE, trust_env=False)
    return reply.raise_for_status().text


def run_examples(text):
    """Runs each block of Python inside a running event loop, and gives the names that they define."""
    names = {}

    async def run():
        for cell in blocks(text, "python"):
            if waiting := eval(compile(cell, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
                await waiting

    asyncio.run(run())
    return names
