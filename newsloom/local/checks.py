"""Checks this machine for `doctor`: the models, the disk and the ports."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import httpx

from agents.core.downloads import NotDownloaded, without_downloads
from newsloom.local.servers import require_free
from newsloom.models import fetch_models
from newsloom.settings import Settings, host_and_port
from newsloom.web.access import checked_address
from stream.disk import full_disk
from stream.errors import UserError
from stream.findings import Finding

LOW_DISK_BYTES = 2 * 2**30  # the downloads take most of this, and so may a rewrite of Redis's log


def folder_findings(settings: Settings) -> Iterator[Finding]:
    yield _models(settings.cache)
    yield _disk(settings.cache, "NEWSLOOM_CACHE")
    yield _disk(settings.home, "NEWSLOOM_HOME")


def port_findings(settings: Settings) -> Iterator[Finding]:
    try:
        yield _port(*checked_address(settings), "the server", "NEWSLOOM_HTTP")
    except UserError as error:
        yield Finding("ports", "error", str(error))
    if settings.worker_http:
        yield _port(*host_and_port(settings.worker_http, ""), "a worker's probes", "NEWSLOOM_WORKER_HTTP")


def _models(cache: Path) -> Finding:
    try:
        with without_downloads():
            fetch_models(cache)
    except NotDownloaded as error:
        fix = "The next worker downloads it. With no network, copy that folder from a machine that has it."
        return Finding("models", "warning", f"{cache} lacks {error}.", fix)
    return Finding("models", "ok", f"{cache} has the models.")


def _disk(folder: Path, setting: str) -> Finding:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if os.access(path, os.F_OK)
    )
    if full := full_disk(nearest):
        return Finding("disk", "error", full)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        fix = f"Change its owner, or {setting}, unless it already has all that is needed."
        return Finding("disk", "warning", f"This account cannot write to {folder}.", fix)
    free = shutil.disk_usage(nearest).free
    text = f"{folder} has {free / 2**30:,.1f} GB free."
    if free < LOW_DISK_BYTES:
        return Finding("disk", "warning", text, f"Free some space, or change {setting}.")
    return Finding("disk", "ok", text)


def _port(host: str, port: int, user: str, setting: str) -> Finding:
    try:
        require_free(host, port, user, setting)
    except UserError as error:
        if not _serves_newsloom(host, port):
            return Finding("ports", "error", str(error))
        return Finding("ports", "ok", f"newsloom is using {host}:{port} for {user}.")
    return Finding("ports", "ok", f"{host}:{port} is free for {user}.")


def _serves_newsloom(host: str, port: int) -> bool:
    """Its probe needs no token."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        return httpx.get(
            httpx.URL(scheme="http", host=host, port=port, path="/livez"), trust_env=False, timeout=2
        ).is_success
    except httpx.HTTPError:
        return False
