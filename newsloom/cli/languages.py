"""`languages`: which languages are read with a model."""

from typing import Annotated

import typer
from rich.console import RenderableType

from agents.intake import queries
from newsloom.cli.commands import command
from newsloom.cli.terminal import JsonOption, print_json, say, show, table
from newsloom.client import Client
from newsloom.queries.languages import LanguageCoverage
from newsloom.settings import load_settings
from newsloom.wording import language_name
from stream.errors import UserError

commands = typer.Typer()
group = typer.Typer(invoke_without_command=True)
commands.add_typer(group, name="languages")

Codes = Annotated[list[str], typer.Argument(metavar="LANGUAGE...", help="tr, ru, el or ja, or their names.")]
RESTART = "A running service picks this up when it is restarted."


@group.callback()
def languages(context: typer.Context, as_json: JsonOption = False) -> None:
    """List, enable and disable the languages that have a model."""
    if not context.invoked_subcommand:
        list_languages(as_json)


@group.command("list")
def list_languages(as_json: JsonOption = False) -> None:
    """Show each language that has a model, and whether it is in use."""
    rows = queries.languages(load_settings())
    if as_json:
        print_json(rows)
        return
    cells = [(r.lang, r.name, "yes" if r.enabled else "no", r.model, r.megabytes, r.licence) for r in rows]
    note = "Without a model, any language still gets stories and novelty."
    show(table(("Code", "Language", "Enabled", "Model", "MB", "Model's licence"), cells, note=note))


@command(group, Client.entity_languages, empty="No retained document mentions that name.")
def coverage(rows: list[LanguageCoverage]) -> RenderableType:
    cells = ((language_name(row.lang), row.articles, row.tweets) for row in rows)
    return table(("Language", "Articles", "Tweets"), cells)


@group.command()
def enable(codes: Codes) -> None:
    """Download a language's model, and use it from now on."""
    from agents.intake import languages

    settings = load_settings()
    for code in [languages.with_model(code) for code in codes]:
        languages.enable(code, settings)
        language = languages.language(code)
        assert language.model
        if code not in languages.enabled(settings):
            raise UserError(
                f"{language.name} is downloaded, but the `languages` setting leaves it out: add {code}."
            )
        say(f"{language.name} is enabled. Its model's licence is {language.model.licence}.")
    say(RESTART)


@group.command()
def disable(codes: Codes) -> None:
    """Read a language without its model again. The download is kept."""
    from agents.intake import languages

    settings = load_settings()
    for code in [languages.with_model(code) for code in codes]:
        name = languages.language(code).name
        if code == languages.BUILT_IN:
            raise UserError(f"{name} is built in, and cannot be disabled.")
        languages.disable(code, settings)
        if code in languages.enabled(settings):
            raise UserError(f"The `languages` setting still enables {name}: take {code} out of it.")
        say(f"{name} is disabled.")
    say(RESTART)
