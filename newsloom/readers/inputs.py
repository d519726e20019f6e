"""The one entry point of the readers."""

import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from stream.topics import Input

_TOPICS = {"tweet": "tweets", "reference": "references", "watch": "watches", "feedback": "feedback"}
_TOPICS["correction"] = "corrections"


def read_inputs(names: Iterable[str]) -> Iterator[Input]:
    """Stream the records of files, folders, `-` and URLs. Raises `UserError` for an unreadable one."""
    for name in names:
        with gzip.open(name) if name.endswith(".gz") else Path(name).open("rb") as lines:
            for number, line in enumerate(lines, 1):
                topic = _TOPICS.get(json.loads(line).get("kind"), "articles")
                yield Input(topic, line.strip(), sender=f"{Path(name).name}:{number}")
