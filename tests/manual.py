"""Reads the examples in the manual, and runs those in Python as a notebook would."""

import ast
import asyncio
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHON_PAGE = (ROOT / "docs" / "guides" / "python.md").read_text()
EMBEDDED, SERVICE = PYTHON_PAGE.split("## The running service")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(text, language):
    return [code for named, code in FENCED.findall(text) if named == language]


def run_examples(text):
    """Runs each block of Python inside a running event loop, and gives the names that they define."""
    names = {}

    async def run():
        for cell in blocks(text, "python"):
            if waiting := eval(compile(cell, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
                await waiting

    asyncio.run(run())
    return names
