"""The MediaWiki action API: one request at a time, at a polite pace."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Literal, NamedTuple
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, field

from agents.depth.terms import terms_of
from agents.text.tokens import tokenize
from newsloom.feeds.download import Downloader, DownloadFailed
from newsloom.settings import Settings

MAX_PAGE_CHARACTERS = 150_000
MAX_MEANINGS = 20  # the introductions that one request may ask for
LEAST_LEAD = 2  # a meaning must share this many more words with the tweets than any other does
LAG_SECONDS = 5
_FIXED = {"action": "query", "format": "json", "formatversion": 2, "redirects": 1, "maxlag": LAG_SECONDS}
_TITLE = re.compile(r"[^#<>\[\]|{}\x00-\x1f]{1,255}")
_HEADING = re.compile(r"^==+ (.+) ==+$", re.MULTILINE)
_APPENDICES = "See also|References|Further reading|External links|脚注|参考文献|関連項目|外部リンク".split(
    "|"
)


class RateLimited(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__("the server asks for fewer requests")
        self.seconds = seconds


class Lookup(NamedTuple):
    state: Literal["found", "missing", "ambiguous"]
    title: str = ""
    text: str = ""


class _Link(Struct):
    title: str


class _Page(Struct):
    title: str = ""
    ns: int | None = None
    extract: str = ""  # missing and invalid pages have none
    pageprops: dict[str, object] = field(default_factory=dict)
    links: list[_Link] = field(default_factory=list)

    @property
    def disambiguates(self) -> bool:
        return "disambiguation" in self.pageprops


class _Query(Struct):
    pages: list[_Page] = field(default_factory=list)


class _Error(Struct):
    code: str


class _Answer(Struct):
    query: _Query | None = None
    error: _Error | None = None


class Wikipedia:
    """A client of the API. Its methods raise `RateLimited` and `DownloadFailed`."""

    def __init__(self, settings: Settings, pause: Callable[[], object]) -> None:
        """`pause` is called after each request."""
        self._api, self._pause, self._downloader = settings.wikipedia_api, pause, Downloader(settings)
        contact = " ".join(settings.wikipedia_contact.encode("ascii", "backslashreplace").decode().split())
        self._headers = {"User-Agent": f"newsloom-bot/0.1 ({contact or 'reference fetcher'}) httpx"}

    def look_up(self, subject: str, lang: str, context: Callable[[], Collection[str]]) -> Lookup:
        """`context` gives the terms of the subject's tweets, by which to choose among its meanings."""
        name = subject.strip().lstrip("#")
        # The API ignores the case of a title's first letter only, so try title case too.
        for title in dict.fromkeys((name, name.title())) if _TITLE.fullmatch(name) else ():
            page = self._page(title, lang)
            if page and page.disambiguates:
                meaning = self._meaning(page, name, lang, context())
                if not (page := self._page(meaning, lang) if meaning else None):
                    return Lookup("ambiguous")
            if page and (text := prose(page.extract)):
                return Lookup("found", page.title, text)
        return Lookup("missing")

    def _page(self, title: str, lang: str) -> _Page | None:
        pages = self._query(lang, [title], prop="extracts|pageprops", explaintext=1, ppprop="disambiguation")
        return next((page for page in pages if page.extract or page.disambiguates), None)

    def _meaning(self, page: _Page, name: str, lang: str, context: Collection[str]) -> str | None:
        """The page whose introduction is clearly the most like the tweets."""
        listed = self._query(lang, [page.title], prop="links", plnamespace=0, pllimit="max")
        titles = [link.title for found in listed for link in found.links]
        titles = sorted(titles, key=lambda title: name.casefold() not in title.casefold())[:MAX_MEANINGS]
        if not titles:
            return None
        options = {"explaintext": 1, "exintro": 1, "exlimit": "max", "ppprop": "disambiguation"}
        said = set(context) - set(terms_of(tokenize(name, lang), lang))
        ranked = sorted(
            (_shared(said, found.extract, lang), found.title)
            for found in self._query(lang, titles, prop="extracts|pageprops", **options)
            if not found.disambiguates
        )
        (second, _), (first, title) = [(0, ""), (0, ""), *ranked][-2:]
        return title if first >= second + LEAST_LEAD else None

    def _query(self, lang: str, titles: Sequence[str], **options: object) -> list[_Page]:
        query = urlencode({**_FIXED, **options, "titles": "|".join(titles)})
        try:
            download = self._downloader.given(f"{self._api.replace('{lang}', lang)}?{query}", self._headers)
            answer = msgspec.json.decode(download.content or b"", type=_Answer)
        except DownloadFailed as failure:
            if failure.retry_after or str(failure).startswith("HTTP 429"):
                raise RateLimited(failure.retry_after) from failure
            raise
        except ValueError as error:
            raise DownloadFailed("its answer is not the API's; check NEWSLOOM_WIKIPEDIA_API") from error
        finally:
            self._pause()
        if answer.error and answer.error.code in ("maxlag", "ratelimited"):
            wait = download.headers.get("retry-after", "")
            raise RateLimited(int(wait[:9]) if wait.isdecimal() else LAG_SECONDS)
        if not answer.query:
            raise DownloadFailed(f"the API gave the error {answer.error and answer.error.code!r}")
        return [page for page in answer.query.pages if page.ns == 0]


def prose(extract: str) -> str:
    """An extract's paragraphs, without headings and without the lists at its end."""
    end = next((m.start() for m in _HEADING.finditer(extract) if m[1] in _APPENDICES), len(extract))
    lines = _HEADING.sub("", extract[: min(end, MAX_PAGE_CHARACTERS)]).splitlines()
    return "\n\n".join(filter(None, map(str.strip, lines)))


def _shared(terms: Collection[str], text: str, lang: str) -> int:
    folded = text.casefold()
    held = set(terms_of(tokenize(text, lang), lang))
    return sum(term in held or (not term.isascii() and len(term) > 1 and term in folded) for term in terms)
