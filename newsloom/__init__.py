"""Follows streams of news and tweets. Start with `analyze(records)`, or `Client()` for a running service."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from stream.errors import Unavailable
from stream.errors import UserError as Error

if TYPE_CHECKING:
    from agents.core.errors import InvalidArgument, NotFound
    from agents.core.query import Results
    from newsloom.client import Client, analyze

__all__ = ["Client", "Error", "InvalidArgument", "NotFound", "Results", "Unavailable", "analyze"]
_MODULES = {"Client": "newsloom.client", "analyze": "newsloom.client", "Results": "agents.core.query"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Loads a public name at its first use, so that importing the package is quick."""
        if name not in __all__:
            raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
        return resolve_name(f"{_MODULES.get(name, 'agents.core.errors')}:{name}")

    def __dir__() -> list[str]:
        return __all__
