"""`deliveries`: the webhook messages that endpoints refused."""

from typing import Annotated

import typer

from newsloom.cli.terminal import JsonOption, print_json, say, show, table

deliveries = typer.Typer(help="Webhook messages that an endpoint refused.", no_args_is_help=True)
WebhookOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this endpoint's.")]


@deliveries.command()
def failed(webhook: WebhookOption = None, json: JsonOption = False) -> None:
    """List the refused messages, the latest first."""
    from newsloom.connection import connect
    from newsloom.webhooks.failed import failed_deliveries

    with connect() as engine:
        found = failed_deliveries(engine, webhook)
    if json:
        print_json(found)
    elif found:
        rows = [
            (m.id, m.webhook, m.at, "queued" if m.queued else m.error, len(m.alerts), m.title) for m in found
        ]
        show(table(["Id", "Webhook", "Refused at", "State", "Alerts", "Title"], rows))
    else:
        say("There are no failed messages.")


@deliveries.command()
def resend(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="As `failed` lists them.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every refused message.")] = False,
    webhook: WebhookOption = None,
) -> None:
    """Have the server send refused messages again."""
    from newsloom.connection import connect
    from newsloom.webhooks.failed import resend_deliveries

    if bool(ids) == everything:
        raise typer.BadParameter("give either ids or --all.")
    with connect() as engine:
        queued = resend_deliveries(engine, ids or None, webhook)
    say(f"Messages queued: {queued:,}. Each leaves `newsloom deliveries failed` once it is accepted.")
