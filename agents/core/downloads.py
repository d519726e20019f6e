"""Programs and models, fetched once into the cache at pinned versions."""

import asyncio
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock

from stream.disk import full_disk
from stream.errors import Unavailable

CHANNEL = "conda-forge"
_ALLOWED = ContextVar("downloads", default=True)


class NotDownloaded(Exception):
    """Its text names what is missing."""


@contextmanager
def without_downloads() -> Iterator[None]:
    """In this block, whatever is not in the cache raises `NotDownloaded`."""
    token = _ALLOWED.set(False)
    try:
        yield
    finally:
        _ALLOWED.reset(token)


def fetched(folder: Path, what: str, fetch: Callable[[Path], object]) -> Path:
    """Return `folder`, first having `fetch` fill it unless an earlier call finished doing so.

    A marker written last tells a whole download from a broken one, and a lock makes
    concurrent callers wait for the first.
    """
    finished = folder / ".finished"
    if finished.exists():
        return folder
    if not _ALLOWED.get():
        raise NotDownloaded(what)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not finished.exists():
                print(f"Downloading {what} (once) ...", file=sys.stderr, flush=True)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fetch(folder)
                finished.touch()
    except Exception as error:  # each download client has exception types of its own
        if full := full_disk(folder.parent):
            shutil.rmtree(folder, ignore_errors=True)
            raise Unavailable(f"Could not download {what}. {full}") from error
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(
            f"Could not download {what} into {folder.parent}: {cause}\n"
            "Check the network, the proxy settings and the free disk space, then run the command again."
        ) from error
    return folder


def conda_program(cache: Path, name: str, version: str) -> Path:
    """The prefix that holds a conda-forge program and its libraries."""

    async def install(prefix: Path) -> None:
        import rattler

        records = await rattler.solve(
            [CHANNEL], [f"{name}=={version}"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache / "packages", show_progress=sys.stderr.isatty())

    return fetched(cache / f"{name}-{version}", f"{name} {version}", lambda to: asyncio.run(install(to)))


def conda_data(cache: Path, name: str, version: str) -> Path:
    """The files of one conda-forge package, without the packages it depends on."""

    async def extract(prefix: Path) -> None:
        import rattler
        from rattler.package_streaming import download_and_extract

        platforms = [rattler.Subdir("noarch"), rattler.Subdir.current()]
        found = await rattler.Gateway().query([CHANNEL], platforms, [f"{name}=={version}"], recursive=False)
        record = next(record for records in found for record in records)
        await download_and_extract(rattler.Client(), record.url, prefix, record.sha256)

    return fetched(cache / f"{name}-{version}", f"{name} {version}", lambda to: asyncio.run(extract(to)))


def hub_model(
    cache: Path,
    model: str,
    revision: str,
    checksums: Mapping[str, str],
    convert: Callable[[Path], None] | None = None,
) -> Path:
    """The folder that holds some files of a model on the Hugging Face Hub.

    `checksums` gives each file's SHA-256 by its name. `convert` is run once on the downloaded folder.
    """

    def download(folder: Path) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # hf-xet, which moves large files, reads it too
        from huggingface_hub import hf_hub_download

        for name, checksum in checksums.items():
            with Path(hf_hub_download(model, name, revision=revision, local_dir=folder)).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                    raise ValueError(f"{name} does not have the expected checksum")
        if convert:
            convert(folder)

    return fetched(cache / f"{model.rpartition('/')[2]}-{revision[:7]}", f"the model {model}", download)


def spacy_pipeline(cache: Path, name: str, version: str = "3.8.0") -> Path:
    """The folder to give `spacy.load`."""
    return next(conda_data(cache, f"spacy-model-{name}", version).rglob("config.cfg")).parent
