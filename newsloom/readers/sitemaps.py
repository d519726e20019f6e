"""News sitemaps, in which outlets list their latest headlines for search services."""

from xml.etree import ElementTree

from agents.core.raw_json import JsonObject
from newsloom.readers.xml_documents import in_utf8
from stream.errors import UserError

SITEMAP_ROOTS = ("urlset", "sitemapindex")


def read_sitemap(content: bytes, name: str) -> list[JsonObject]:
    try:
        root = ElementTree.fromstring(in_utf8(content))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"{name} is a sitemap, but not valid XML: {error}.") from error
    if listed := root.findtext("{*}sitemap/{*}loc"):
        raise UserError(f"{name} only lists other sitemaps, such as {listed.strip()}. Name the one of news.")
    articles: list[JsonObject] = [
        {
            "url": entry.findtext("{*}loc", "").strip(),
            "title": news.findtext("{*}title", "").strip(),
            "published_at": news.findtext("{*}publication_date") or entry.findtext("{*}lastmod"),
            "lang": news.findtext("{*}publication/{*}language"),
        }
        for entry in root
        if (news := entry.find("{*}news")) is not None
    ]
    if len(root) and not articles:
        raise UserError(f"{name} is a sitemap of links alone. Only a news sitemap has headlines.")
    return articles
