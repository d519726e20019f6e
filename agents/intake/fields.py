"""The usual names of a record's fields, and checks of their values."""

import re
import unicodedata
from functools import lru_cache

from agents.core.raw_json import JsonObject
from stream.errors import Rejection

MAX_NAME_CHARACTERS = 4096
TOPICS = {
    "article": "articles",
    "tweet": "tweets",
    "reference": "references",
    "watch": "watches",
    "feedback": "feedback",
    "correction": "corrections",
}
KIND_OF_TOPIC = {topic: kind for kind, topic in TOPICS.items()}
_KINDS = {kind: kind for kind in TOPICS} | KIND_OF_TOPIC | {"post": "tweet"}

# Of several names in one record, the first that has a value wins. Case, spaces, - _ and . do not matter.
_HANDLES = "screen_name username author_username user_screen_name user_username author_handle from_user"
SPELLINGS = {
    "text": "text full_text body content maintext article_body article_text content_text content_html "
    "article tweet tweet_text raw_content message html description summary",
    "title": "title headline",
    "id": "id id_str guid uuid article_id tweet_id status_id",
    "source": "source source_name publisher outlet publication source_domain domain site " + _HANDLES,
    "published_at": "published_at published date_published date_publish published_date publish_date pub_date "
    "publication_date created_at datetime date timestamp time seendate tweet_created_at updated_at updated",
    "url": "url link web_url permalink tweet_url status_url",
    "lang": "lang language",
    "time_of_day": "time_of_day published_time publish_time publication_time",
    "timezone": "timezone tz",
    "repost_of": "repost_of retweeted_status_id retweet_status_id referenced_tweets_retweeted_id",
    "reply_to": "reply_to_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id "
    "referenced_tweets_replied_to_id reply_to",
}
_ONE_SPELLING = "kind story subject links entities backfill date_order platform_author alias_id"
SPELLINGS |= {name: name for name in _ONE_SPELLING.split()}
_RANKS = {
    spelling.replace("_", ""): (field, rank)
    for field, spellings in SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split())
}
KNOWN_NAMES = frozenset(_RANKS)
_HANDLE_NAMES = frozenset(_HANDLES.replace("_", "").split())
_TWEET_COLUMN = re.compile(
    "retweet|inreplyto(status|user|screen|tweet)|conversationid|favou?ritecount|screenname"
)
_BETWEEN_WORDS = re.compile(r"[\s_.-]")
_APP = re.compile(r"<a href=|Twitter (for|Web) |TweetDeck")
DECOMPOSED = re.compile("[^\n][\u0300-\u036f\u1160-\u11ff\u3099\u309a]{1,8}")  # accents, Hangul and kana
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d\d")
TRUTHS = dict.fromkeys("true yes y 1 1.0".split(), True) | dict.fromkeys("false no n 0 0.0".split(), False)


def usual_fields(row: JsonObject, *, tweets: bool = False) -> JsonObject:
    """A row's non-empty document fields, each under its standard name."""
    fields, names = {}, tuple(row)
    for field, columns in (columns_of if len(names) < 200 else columns_of.__wrapped__)(names, tweets).items():
        for column in columns:
            value = row[column]
            if isinstance(value, str) and (_blank(value) or (field == "source" and _APP.match(value))):
                continue
            if value is not None:
                fields[field] = value
                break
    return fields


@lru_cache(64)
def columns_of(names: tuple[str, ...], tweets: bool = False) -> dict[str, list[str]]:
    """The columns that may give each field, the best first. `tweets` says that the rows are tweets."""
    plain = {name: plain_name(name) for name in names}
    # In exports of tweets, the column `source` names the app that the author used.
    if not _HANDLE_NAMES.isdisjoint(plain.values()) and (tweets or is_tweet_export(names)):
        plain = {name: plain[name] for name in plain if plain[name] != "source"}
    known = {name: _RANKS[plain[name]] for name in plain if plain[name] in _RANKS}
    columns: dict[str, list[str]] = {}
    for name in sorted(known, key=lambda name: (known[name], name != known[name][0])):
        columns.setdefault(known[name][0], []).append(name)
    if times := [name for name in columns.get("published_at", [])[1:] if plain[name] == "time"]:
        columns["time_of_day"] = columns.get("time_of_day", []) + times
    return columns


def is_tweet_export(names: tuple[str, ...]) -> bool:
    return _TWEET_COLUMN.search(plain_name(",".join(names))) is not None


def plain_name(name: str) -> str:
    return _BETWEEN_WORDS.sub("", name.lower())


def _blank(text: str) -> bool:
    return not text or text.isspace()


def kind_of(row: JsonObject, default: str) -> str:
    given = row.get("kind") or default
    if kind := _KINDS.get(str(given).strip().lower()):
        return kind
    raise Rejection(f"`kind` is {shown(given)}, but must be one of {', '.join(TOPICS)}")


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:60] + "…"


def as_text(value: object, field: str) -> str:
    """A field's value as a string. A lone surrogate (half an emoji) becomes U+FFFD, so offsets still hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATES.sub("\ufffd", value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    raise Rejection(f"`{field}` must be a string, but is {shown(value)}")


def composed(text: str) -> str:
    """NFC, a letter at a time, because normalising a long run of accents takes quadratic time."""
    return text if text.isascii() else DECOMPOSED.sub(lambda m: unicodedata.normalize("NFC", m[0]), text)


def as_name(value: object, field: str) -> str:
    """A field's value as an identifier, which must be fit to be part of a table's key."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    name = composed(as_text(value, field).strip().replace("\xa0", " "))
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise Rejection(f"`{field}` must have 1 to {MAX_NAME_CHARACTERS:,} characters, but has {len(name):,}")
    if _CONTROLS.search(name):
        raise Rejection(f"`{field}` has a tab, line break or other control character: {shown(name)}")
    if _ROUNDED.fullmatch(name):
        raise Rejection(f"`{field}` is {name}, a number that has lost digits; export that column as text")
    return name


def as_truth(value: object, field: str) -> bool:
    truth = TRUTHS.get(str(value).strip().lower())
    if truth is None:
        raise Rejection(f"`{field}` must be true or false, but is {shown(value)}")
    return truth
