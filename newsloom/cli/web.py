"""`serve`."""

import typer

commands = typer.Typer()


@commands.command()
def serve() -> None:
    """Run the API, the dashboard, feeds and webhooks on your own Kafka and Redis."""
    from newsloom.connection import connect
    from newsloom.logs import log_as_json
    from newsloom.settings import load_settings
    from newsloom.web.server import run_server

    settings = load_settings()
    log_as_json(settings)
    with connect(settings) as engine:
        run_server(engine, settings)
