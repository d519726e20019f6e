"""Runs the examples in docs/guides/python.md as a notebook would."""

import ast
import asyncio
import re
from pathlib import Path

MANUAL = (Path(__file__).parents[1] / "docs" / "guides" / "python.md").read_text()
EMBEDDED, SERVICE = MANUAL.split("## The running service")


def run_examples(text):
    """Runs each block of Python inside a running event loop, and gives the names that they define."""
    names = {}

    async def run():
        for cell in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            if waiting := eval(compile(cell, "python.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
                await waiting

    asyncio.run(run())
    return names
