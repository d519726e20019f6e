"""Streams server-sent events, as `curl` saves those of Mastodon."""

import re

from newsloom.readers.files import Numbered, Text
from newsloom.readers.json_rows import next_nonblank_line, parsed_line

_FIRST_LINE = re.compile(r"\s*(?::\)|:thump|event: ?[a-z_.]+|data: ?\{.*)\s*")


def is_event_stream(text: Text) -> bool:
    if text.opening(1) not in (":", "e", "d"):
        return False
    line = next_nonblank_line(text)
    text.unread(line)
    return _FIRST_LINE.fullmatch(line) is not None


def event_rows(text: Text) -> Numbered:
    """Stream the events. A named one becomes `{"event": ..., "payload": ...}`, as on a WebSocket."""
    name, data, first = "", list[str](), text.line
    while True:
        number, line = text.line, text.readline()
        field, _, value = line.rstrip("\n").partition(":")
        if data and (field == "event" or not line.strip()):
            payload = "\n".join(data)
            frame = {"event": name, "payload": payload}
            yield first, frame if name not in ("", "message") else parsed_line(payload)
            name, data = "", []
        if not line:
            return
        if field == "event":
            name = value.strip()
        elif field == "data":
            first = first if data else number
            data.append(value.strip())
        elif line.strip() and field not in ("", "id", "retry"):
            yield number, parsed_line(line)
