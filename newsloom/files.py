"""Writing files whole or not at all, and keeping them from other accounts."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from stream.errors import UserError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def private_folder(path: Path) -> Path:
    """Make the folder if need be, and close it to other accounts."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    if (mode := path.stat().st_mode) & 0o077:
        if mode & stat.S_ISVTX or path.stat().st_uid != os.getuid():
            raise UserError(
                f"{path} is shared, or another account's. Set NEWSLOOM_HOME to a folder of yours."
            )
        path.chmod(0o700)
    return path


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise UserError(
            f"Cannot write {path}: the disk is full, or a quota is used up ({error.strerror}). "
            "Free some space, then run the command again."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
