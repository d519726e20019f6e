"""Addresses from the news, made safe to offer as links."""

from urllib.parse import quote


def web_link(url: str | None) -> str | None:
    """None unless it is http(s). Whatever could end a link in Markdown or HTML is percent-encoded."""
    if url and url.lower().startswith(("http://", "https://")):
        return quote(url, safe=":/?#@!$&+,;=%")
    return None
