"""The result of checking one thing about a deployment."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    check: str  # such as "replicas"
    # With an error, the service cannot work. With a warning, it works but takes a risk.
    level: Literal["ok", "warning", "error"]
    text: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.fix}".rstrip()
