"""Telling a full disk from other failures. A server that has no room cannot even log the cause."""

import shutil
from pathlib import Path

# A write that fails is undone, so a full disk may still show some room.
LEAST_FREE_BYTES = 32 * 2**20


def full_disk(folder: Path) -> str:
    """A message if the disk that holds `folder` is full, and otherwise an empty string."""
    try:
        free = shutil.disk_usage(folder).free
    except OSError:
        return ""
    if free >= LEAST_FREE_BYTES:
        return ""
    return (
        f"The disk that holds {folder} is full ({free / 2**20:.0f} MB left). "
        "Free some space outside that folder."
    )
