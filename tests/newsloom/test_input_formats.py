"""The files that databases, feed readers and research tools export."""

import csv
import io
import json
import textwrap
from datetime import datetime, time
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import newsloom
from agents.intake.shapes import unpack
from newsloom.cli import app
from newsloom.readers.columns import Columns
from newsloom.readers.files import Upload
from newsloom.readers.formats import file_rows
from newsloom.readers.inputs import file_of, read_file
from newsloom.readers.page_dates import page_date
from newsloom.readers.records import Defaults
from stream.errors import UserError
from tests.workbooks import ods, xlsx

seeded = settings(derandomize=True, deadline=None, max_examples=60)
TITLE = "Orrin ferry sails again"
TEXT = "The ferry to Orrin Island sailed again on Monday, after three weeks of repairs to its rudder."
MORE = "PILOT: Fares stay as they were, and the winter timetable starts in November."
URL = "https://islandpost.example/ferry"
WHEN, SECONDS = "2024-04-29T08:30:00Z", 1714379400


@pytest.fixture
def publish(tmp_path):
    def publish(name, content, *options):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = ["publish", str(tmp_path / name), "--dry-run", "--json", *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return publish


def only(result, *names):
    assert result.exit_code == 0, result.stderr
    return [tuple(row.get(name) for name in names) for row in result.rows]


@pytest.mark.parametrize("book", [xlsx, ods])
def test_a_workbook_with_date_and_time_cells(publish, book):
    rows = [["Clippings"], [], ["ID", "Headline", "Date", "Time"]]
    rows += [[7, TITLE, datetime.fromisoformat("2024-04-29"), time(8, 30)]]
    result = publish("a.xlsx", book(Notes=[["Kept by the night desk"]], April=rows))
    assert only(result, "id", "title", "published_at") == [("7", TITLE, WHEN)]
    assert "Left out the sheet Notes" in result.stderr


def classic(number, title, paragraphs):
    body = "\n\n".join(textwrap.fill(p, 40, break_on_hyphens=False) for p in paragraphs)
    return (
        f"\n      {number} of 9 DOCUMENTS\n\n\n      Island Post\n\n      April 29, 2024 Monday 8:30 AM GMT\n"
        f"      Late Edition\n\n{textwrap.fill(title, 15)}\n\nSECTION: NEWS\n\nLENGTH: 30 words\n\n"
        f"DATELINE: ORRIN\n\n{body}\n\nGRAPHIC: The pier at dawn\n\nLOAD-DATE: May 2, 2024\n\n"
        "LANGUAGE: ENGLISH\n\n      Copyright 2024 Island Post\n"
    )


def uni(number, title, paragraphs):
    return (
        f"{title}\nIsland Post\nApril 29, 2024 Monday 8:30 AM GMT\n\nCopyright 2024 Island Post\n"
        "Section: NEWS\nLength: 30 words\nBody\n\n" + "\n".join(paragraphs) + "\n\nClassification\n\n"
        "Language: ENGLISH\n\nLoad-Date: May 2, 2024\n\nEnd of Document\n"
    )


@pytest.mark.parametrize("form", [classic, uni])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_nexis(publish, form, line_end):
    export = "\ufeffDownload Request: Selected Items\nTerms: ferry\n\n" + form(1, TITLE, [TEXT, MORE])
    result = publish("a.TXT", (export + form(2, "Fares hold", [MORE])).replace("\n", line_end))
    assert only(result, "source", "published_at", "lang", "title", "text") == [
        ("Island Post", WHEN, "en", TITLE, f"{TEXT}\n\n{MORE}"),
        ("Island Post", WHEN, "en", "Fares hold", MORE),
    ]


WORDS = st.lists(st.sampled_from(["ferry", "Café", "12", "of", "pier,", '"late"', "2024"]), min_size=1).map(
    " ".join
)


def rows_in(name, content):
    return [row for _, row in file_rows(Upload(name, content), name, Columns(name, Defaults()), print)]


@seeded
@given(st.sampled_from([classic, uni]), st.lists(st.tuples(WORDS, st.lists(WORDS, min_size=1)), min_size=1))
def test_nexis_articles_read_back(form, articles):
    export = "".join(form(number, *article) for number, article in enumerate(articles, 1))
    found = [(row["title"], row["text"].split("\n\n")) for row in rows_in("a.txt", export.encode())]
    assert found == articles


CELL = st.text('ab é,;|"\t\n').map(lambda text: f"x{text}y")


@seeded
@given(st.lists(st.tuples(CELL, CELL), min_size=1), st.sampled_from(",;|\t"), st.booleans())
def test_a_table_reads_back_with_any_separator(rows, separator, titled):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["Clippings"], []] * titled + [["TITLE", "Body"], *rows])
    assert [(row["title"], row["text"]) for row in rows_in("a.csv", text.getvalue().encode())] == rows


SAVED = {"title": TITLE, "published": SECONDS, "origin": {"streamId": "feed/1", "title": "Island Post"}}


@pytest.mark.parametrize(
    "export",
    [
        {"title": "Starred", "items": [SAVED | {"canonical": [{"href": URL}], "summary": {"content": TEXT}}]},
        [SAVED | {"published": SECONDS * 1000, "alternate": [{"href": URL}], "fullContent": TEXT}],
        {
            "stories": [
                {"story_title": TITLE, "story_content": TEXT, "story_permalink": URL, "story_date": WHEN}
            ]
        },
        {"total": 1, "entries": [{"title": TITLE, "content": TEXT, "url": URL, "published_at": WHEN}]},
    ],
    ids=["Inoreader", "Feedly", "NewsBlur", "Miniflux"],
)
def test_a_feed_readers_saved_items(publish, export):
    found = only(publish("a.json", export), "source", "url", "published_at", "title", "text")
    assert found == [("islandpost.example", URL, WHEN, TITLE, TEXT)]


POST = {
    "id": "a1",
    "subreddit": "orrin",
    "author": "pat",
    "created_utc": float(SECONDS),
    "permalink": "/r/orrin/a1/",
}
LISTING = {
    "kind": "Listing",
    "data": {
        "children": [
            {"kind": "t3", "data": POST | {"title": TITLE, "selftext": "", "url": URL}},
            {"kind": "t1", "data": POST | {"author": "[deleted]", "body": MORE, "replies": ""}},
            {"kind": "t3", "data": POST | {"title": TITLE, "selftext": "[deleted]"}},
            {"kind": "t1", "data": POST | {"body": "Hush", "subreddit_type": "private"}},
            {"kind": "more", "data": {"count": 4}},
        ]
    },
}


def test_reddit(publish):
    assert only(publish("a.json", LISTING), "kind", "source", "id", "published_at", "text", "links") == [
        ("tweet", "u/pat", "t3_a1", WHEN, TITLE, [URL]),
        ("tweet", "r/orrin", "t1_a1", WHEN, MORE, None),
    ]
    table = f"id,subreddit,author,created_utc,title,selftext\na1,orrin,pat,{SECONDS}.0,{TITLE},At last\n"
    assert only(publish("a.csv", table), "published_at", "text") == [(WHEN, f"{TITLE}\n\nAt last")]


def chat(type, text):
    message = {"id": 2, "type": "message", "date": "2024-04-29T11:30:00", "date_unixtime": str(SECONDS)}
    others = [message | {"type": "service", "text": "Pinned"}, message | {"text": "", "photo": "1.jpg"}]
    return {"name": "Orrin Notices", "type": type, "id": 55, "messages": [*others, message | {"text": text}]}


CHANNEL = chat("public_channel", ["The ", {"type": "text_link", "text": "ferry", "href": URL}, " is back."])


def test_telegram_gives_public_messages_only(publish):
    wanted = [("Orrin Notices", "telegram:55/2", WHEN, "The ferry is back.", [URL])]
    account = {"chats": {"list": [chat("personal_chat", "Hush"), CHANNEL]}}
    for export in (CHANNEL, account):
        assert only(publish("a.json", export), "source", "id", "published_at", "text", "links") == wanted
    private = json.dumps(chat("private_group", "Hush"))
    for export in (private, private[:-20]):
        result = publish("a.json", export, "--field", "text=name")
        assert (result.exit_code, "; 0 rejected" in result.stderr, result.rows) == (1, True, [])


def graphql(id, handle, text, protected=False, **legacy):
    user = {"rest_id": "9", "core": {"screen_name": handle}, "privacy": {"protected": protected}}
    legacy |= {"full_text": text, "created_at": "Mon Apr 29 08:30:00 +0000 2024"}
    return {
        "__typename": "Tweet",
        "rest_id": id,
        "core": {"user_results": {"result": user}},
        "legacy": legacy,
    }


def captured(data, platform="twitter.com"):
    return {"source_platform": platform, "timestamp_collected": 1720000000000, "data": data}


LONG = graphql("1", "pat", "The ferry…") | {"note_tweet": {"note_tweet_results": {"result": {"text": TEXT}}}}
CAPTURES = [
    captured({"__typename": "TweetWithVisibilityResults", "tweet": LONG}),
    captured(graphql("2", "sam", "RT @pat: The", retweeted_status_result={"result": LONG})),
    captured(graphql("3", "kim", "Hush", protected=True)),
    captured(graphql("4", "shop", "Buy") | {"promoted": True}),
]


def test_zeeschuimer(publish):
    assert only(publish("a.json", CAPTURES), "source", "id", "published_at", "text", "repost_of") == [
        ("@pat", "1", WHEN, TEXT, None),
        ("@sam", "2", WHEN, TEXT, "1"),
    ]
    video = captured({"desc": TEXT, "author": {"uniqueId": "pat"}}, "tiktok.com")
    assert "--field text=data.desc" in publish("a.json", video).stderr
    named = publish("a.json", video, "--field", "text=data.desc", "--field", "source=data.author.uniqueId")
    assert only(named, "source", "text") == [("pat", TEXT)]


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("status_id,text,source,screen_name\n1,Late,Buffer,pat", ()),
        ("id,text,source,user.username,retweetCount\n1,Late,Buffer,pat,0", ()),
        ("id,text,source,username\n1,Late,Buffer,pat", ("--kind", "tweet")),
        (
            "id,text,author.username,author.protected,conversation_id\n1,Late,pat,False,1\n2,Hush,kim,True,2",
            (),
        ),
    ],
)
def test_a_tweets_source_is_its_author_and_not_the_app(publish, table, options):
    assert only(publish("a.csv", table, *options), "kind", "source", "id") == [("tweet", "pat", "1")]


def test_an_articles_source_is_not_the_user_who_clipped_it(publish):
    table = "title,source,username\nFerry back,Island Post,pat"
    assert only(publish("a.csv", table), "kind", "source") == [("article", "Island Post")]


SITEMAP = f"""<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>{URL}s</loc></url>
<url><loc> {URL} </loc><lastmod>2024-05-05</lastmod><n:news><n:title><![CDATA[{TITLE}]]></n:title>
<n:publication_date>{WHEN}</n:publication_date></n:news></url></urlset>"""


def test_a_news_sitemap(publish):
    assert only(publish("a.xml", SITEMAP), "url", "published_at", "title") == [(URL, WHEN, TITLE)]


OLD = '<time itemprop="datePublished" datetime="2019-01-05">Then</time>'
OWN = f'<article><h1>{TITLE}</h1><time datetime="{WHEN}">Today</time></article>'
LINKED = [
    {"@type": "ItemList", "itemListElement": [{"datePublished": "2019-01-05"}]},
    {"@graph": [{"url": URL + "s", "datePublished": "2019-01-05"}, {"url": URL, "datePublished": WHEN}]},
]


@pytest.mark.parametrize(
    ("page", "date"),
    [
        (f"<aside>{OLD}</aside>{OWN}", WHEN),
        (f'<body class="has-sidebar"><div class="related-posts">{OLD}</div>{OWN}', WHEN),
        (f'<article><h2><a href="/old">Old news</a></h2>{OLD}</article>{OWN}', WHEN),
        (
            f'<link rel="canonical" href="{URL}"><script type="application/ld+json">{json.dumps(LINKED)}'
            "</script>",
            WHEN,
        ),
        (f'<script type="application/ld+json">{{"datePublished": "{WHEN}",}}</script>{OLD}', WHEN),
        (f"<h1>{TITLE}</h1><aside>{OLD}</aside>", None),
    ],
    ids=range(6),
)
def test_a_page_has_its_own_date(page, date):
    assert page_date(page) == date


CLIPPINGS = [
    ["Nr", "Story Text", "Zeitung", "Text", "Datum", "Uhrzeit"],
    ["4", MORE, "Island Post", TITLE, "29.04.2024", "08:30"],
]
FIELDS = {
    "body": "story text",
    "title": "Text",
    "source": "Zeitung",
    "date": "Datum",
    "time_of_day": "Uhrzeit",
}
OPTIONS = [f"--field={field}={column}" for field, column in FIELDS.items()]
CLIPPING = dict(zip(*CLIPPINGS, strict=True))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Presse\n" + "\n".join(map(";".join, CLIPPINGS))),
        ("a.xlsx", xlsx(A=CLIPPINGS)),
        ("a.jsonl", CLIPPING),
        (
            "a.json",
            {"results": [{k.replace("Text", "text") if k != "Text" else k: v for k, v in CLIPPING.items()}]},
        ),
    ],
    ids=range(4),
)
def test_field_names_a_column_and_a_dry_run_shows_it(publish, name, content):
    result = publish(name, content, *OPTIONS)
    assert only(result, "source", "published_at", "title", "text") == [("Island Post", WHEN, TITLE, MORE)]
    said = " ".join(result.stderr.lower().split())
    assert "text from story text title from text source from zeitung" in said
    assert "not used: nr" in said
    missing = publish(name, content, "--field", "text=Inhalt")
    assert missing.exit_code == 1
    assert "no column named inhalt. its columns are: nr, story" in missing.stderr.lower()


def test_a_dry_run_shows_the_usual_columns_and_an_empty_field_leaves_one_out(publish):
    result = publish(
        "a.csv", f"id,Body,Summary,Link\n1,{MORE[:20]},,{URL}\n2,,Short,{URL}s", "--field", "id="
    )
    assert only(result, "id") == [(URL,), (URL + "s",)]
    assert "text from body or summary url from link Not used: id" in " ".join(result.stderr.split())
    assert publish("a.csv", "text\nHello", "--field", "colour=Red").exit_code == 2
    assert publish("a.csv", "text\nHello", "--field", "Body").exit_code == 2


def test_python_takes_the_same_files_and_fields(tmp_path):
    (tmp_path / "a.ods").write_bytes(ods(A=CLIPPINGS))
    news = newsloom.analyze(CLIPPING, fields=FIELDS)
    assert news.status().accepted == 1
    sent = news.publish([tmp_path / "a.ods", CLIPPING | {"Zeitung": "Pier News"}], fields=FIELDS)
    assert (sent.accepted, sent.rejected, sent.undated) == (2, 0, 0)
    with pytest.raises(UserError, match="no column named Inhalt"):
        news.publish([CLIPPING], fields={"text": "Inhalt"})


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.csv", "", "it is empty"),
        ("a.csv", "title,text\n", "only a header"),
        ("a.json", {"articles": []}, "private, removed or no post"),
        ("a.csv", "Nr,Inhalt\n1,Hello", "Its columns are: nr, inhalt. Name the one"),
        ("a.jsonl", {"id": 1, "Inhalt": "Hello"}, "It has Inhalt; name the one"),
        ("a.xml", "<rss><channel><title>Post</title></channel></rss>", "gave no record"),
        ("a.xml", f"<urlset><url><loc>{URL}</loc></url></urlset>", "links alone"),
        (
            "a.xml",
            f"<sitemapindex><sitemap><loc>{URL}</loc></sitemap></sitemapindex>",
            "lists other sitemaps",
        ),
    ],
    ids=range(8),
)
def test_an_input_that_gives_no_record_fails_and_says_why(publish, name, content, why):
    result = publish(name, content)
    assert (result.exit_code, result.rows) == (1, [])
    assert why in result.stderr


def test_a_folder_fails_only_if_none_of_its_files_gives_a_record(tmp_path):
    (tmp_path / "empty.csv").touch()
    assert CliRunner().invoke(app, ["publish", str(tmp_path), "--dry-run"]).exit_code == 1
    (tmp_path / "good.txt").write_text(TEXT)
    result = CliRunner().invoke(app, ["publish", str(tmp_path), "--dry-run"])
    assert (result.exit_code, "empty.csv gave no record" in result.stderr) == (0, True)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.ods"])
def test_progress_rises_through_a_file_to_its_size(tmp_path, name):
    rows = [["title"], *([f"{TEXT} {n}"] for n in range(1000))]
    forms = {"a.csv": lambda A: "\n".join(f'"{cell}"' for [cell] in A).encode(), "a.xlsx": xlsx, "a.ods": ods}
    size, steps = (tmp_path / name).write_bytes(forms[name](A=rows)), []
    found = file_rows(tmp_path / name, name, Columns(name, Defaults()), print, steps.append)
    assert len(list(islice(found, 500))) == 500
    assert 0.3 < sum(steps) / size < 0.9
    assert (len(list(found)), sum(steps), min(steps) >= 0) == (500, size, True)


SAMPLES = {
    "classic.txt": classic(1, TITLE, [TEXT]).encode(),
    "uni.txt": uni(1, TITLE, [TEXT]).encode(),
    "a.xml": SITEMAP.encode(),
    "a.csv": f'id,title,date,time\n1,"{TEXT}",2024-04-29,08:30\n'.encode(),
    "a.ods": ods(A=CLIPPINGS),
    "a.xlsx": xlsx(A=CLIPPINGS),
}


@settings(seeded, max_examples=200)
@given(st.sampled_from(list(SAMPLES)), st.floats(0, 1), st.integers(0, 400), st.binary(max_size=3))
def test_a_damaged_file_gives_records_or_a_message(name, where, lost, added):
    at = int(where * len(SAMPLES[name]))
    file = file_of(Upload(name, SAMPLES[name][:at] + added + SAMPLES[name][at + lost :]))
    try:
        assert list(read_file(file, Defaults(), print, Columns(name, Defaults(), noting=True)))
    except UserError as error:
        assert name in str(error)


@settings(seeded, max_examples=200)
@given(st.sampled_from([LISTING, CHANNEL, SAVED, *CAPTURES[:2]]), st.data())
def test_an_export_with_one_wrong_value_gives_records_or_faults(export, data):
    export = json.loads(json.dumps(export))
    places = [(export, key) for key in export]
    for holder, key in places:
        if isinstance(inner := holder[key], dict | list):
            places += [(inner, key) for key in (inner if isinstance(inner, dict) else range(len(inner)))]
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(st.sampled_from([None, 7, "", "x", [], [7], {}, True]))
    assert all(isinstance(item, dict) or item.reason for item in unpack(export))


def test_analyze_takes_fields_and_fails_for_an_empty_input_after_writing_the_rest(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps(CLIPPING))
    (tmp_path / "b.jsonl").touch()
    names = [str(tmp_path / name) for name in ("a.jsonl", "b.jsonl")]
    result = CliRunner().invoke(app, ["analyze", *names, "--out", str(tmp_path), "--workers", "1", *OPTIONS])
    assert (result.exit_code, "b.jsonl gave no record" in result.stderr) == (1, True)
    assert json.loads((tmp_path / "documents.jsonl").read_text())["source"] == "Island Post"


@pytest.mark.parametrize(
    "mark", [{"visibility": "direct"}, {"protected": True}, {"user": {"protected": True}}]
)
def test_naming_the_text_lets_no_private_post_through(publish, mark):
    rows = [{"Inhalt": "Hush", **mark}, {"Inhalt": TEXT}]
    for export in (rows, {"results": rows}):
        assert only(publish("a.json", export, "--field", "text=Inhalt"), "text") == [(TEXT,)]
