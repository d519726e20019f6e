"""`deliveries`: try an endpoint, and send again what one refused."""

import typer
from rich.console import RenderableType

from newsloom.cli.alerts import All, Ids, chosen
from newsloom.cli.commands import action, command, opened
from newsloom.cli.terminal import say, table
from newsloom.client import Client
from newsloom.webhooks.failed import FailedDelivery

commands = typer.Typer(help="What is sent to email, chat services and webhooks.", no_args_is_help=True)
action(commands, Client.test_delivery, "test", "The sample was accepted.")


@command(commands, Client.failed_deliveries, empty="There are no failed messages.")
def failed(found: list[FailedDelivery]) -> RenderableType:
    rows = [(m.id, m.webhook, m.at, "queued" if m.queued else m.error, len(m.alerts), m.title) for m in found]
    return table(["Id", "Webhook", "Refused at", "State", "Alerts", "Title"], rows)


@commands.command("resend")
def resend_deliveries(ids: Ids = None, everything: All = False, webhook: str | None = None) -> None:
    """Have the server send refused messages again."""
    with opened() as client:
        queued = client.resend_deliveries(chosen(ids, everything), webhook=webhook)
    say(f"Messages queued: {queued:,}. Each leaves `newsloom deliveries failed` once it is accepted.")
