from typing import Any

import typer
from rich.console import RenderableType

commands = typer.Typer()


def story_sections(story: dict[str, Any]) -> list[RenderableType]:
    """This analysis's part of what `newsloom story` prints."""
    return []
