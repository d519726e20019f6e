"""The group to which each analysis adds its own `evaluate` command."""

import typer

evaluate = typer.Typer(help="Score a method on your own labelled data.", no_args_is_help=True)
