import uvicorn
from fastapi import FastAPI

from newsloom.settings import Settings, host_and_port
from stream.engine import Engine


def run_server(engine: Engine, settings: Settings) -> None:
    """Until Ctrl-C or SIGTERM."""
    host, port = host_and_port(settings.http, "NEWSLOOM_HTTP")
    uvicorn.run(FastAPI(docs_url=None, redoc_url=None), host=host, port=port, log_level="warning")
