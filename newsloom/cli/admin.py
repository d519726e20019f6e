"""Preparing, checking and growing a deployment."""

from typing import Annotated

import typer

from newsloom.cli.terminal import JsonOption, plain, print_json, say, show, table
from newsloom.settings import MAX_PARTITIONS, load_settings

commands = typer.Typer()
_STYLES = {"ok": "green", "warning": "yellow", "error": "bold red"}


@commands.command()
def doctor(
    strict: Annotated[bool, typer.Option("--strict", help="Exit with code 1 on a warning too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Check Kafka, Redis, the models, the disk and the ports. Exits with code 1 on an error."""
    from newsloom import admin

    findings = admin.doctor(load_settings())
    if as_json:
        print_json(findings)
    else:
        show(
            table(
                ["Check", "Result", "Found"],
                [(f.check, plain(f.level, _STYLES[f.level]), f.text) for f in findings],
            )
        )
        for finding in findings:
            if finding.fix:  # outside the table, so that a command stays on one line
                print(plain(f"To fix ({finding.check}): {finding.fix}").plain)
    if any(finding.level == "error" or (strict and finding.level == "warning") for finding in findings):
        raise typer.Exit(1)


@commands.command()
def topics(
    spare: Annotated[bool, typer.Option("--spare", help="Add the topics for a rebuild.")] = False,
    principal: Annotated[
        str, typer.Option(help="Who gets the rights, such as User:CN=desk.", show_default="the SASL user")
    ] = "",
    as_json: JsonOption = False,
) -> None:
    """Print the script with which Kafka's administrator creates the topics and grants the rights."""
    from newsloom import admin
    from newsloom.wiring import cluster
    from stream.kafka.set_up import script

    set_up = admin.topics(settings := load_settings(), spare)
    if as_json:
        print_json([set_up])
    else:
        print(*script(cluster(settings), set_up, principal), sep="\n")
    for note in set_up.notes:
        say(note)


@commands.command()
def partitions(
    count: Annotated[int, typer.Argument(min=1, max=MAX_PARTITIONS, help="The new number.")],
    as_json: JsonOption = False,
) -> None:
    """Raise the number of partitions, and keep the state. Stop the workers, or `up`, first."""
    from newsloom import admin

    raised = admin.raise_partitions(load_settings(), count, say)
    if as_json:
        print_json([raised])
    elif raised.before == raised.after:
        say(f"The service has {count} partitions already.")
    else:
        say(f"The service now has {count} partitions in place of {raised.before}. Start the workers again.")
