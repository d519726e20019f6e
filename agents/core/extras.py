"""The optional libraries, and what a user is told when one is missing."""

import shlex
import sys
from importlib.util import find_spec

from stream.errors import Unavailable

# For each extra in pyproject.toml, the module that it provides and its requirement.
EXTRAS = {
    "russian": ("pymorphy3", "pymorphy3"),
    "japanese": ("sudachipy", "sudachipy>=0.6.8,<0.7"),
    "workbench": ("sklearn", "scikit-learn"),
    "pandas": ("pandas", "pandas"),
}


def require_extra(extra: str, needed_by: str) -> None:
    """Raise `Unavailable`, with the command that installs the extra, unless it is installed."""
    module, requirement = EXTRAS[extra]
    if find_spec(module) is None:
        # The command names the library, since newsloom is not on PyPI. uv's environments have no pip.
        pip = [sys.executable, "-m", "pip", "install"]
        install = pip if find_spec("pip") else ["uv", "pip", "install", "--python", sys.executable]
        command = shlex.join([*install, requirement])
        raise Unavailable(f"{needed_by} needs newsloom's `{extra}` extra. Install it with: {command}")
