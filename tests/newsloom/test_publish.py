import gzip
import json
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from agents.intake.validation import MAX_INPUT_BYTES
from newsloom import connection
from newsloom.cli import app
from newsloom.readers.inputs import read_inputs
from stream.errors import UserError
from tests.support import EmbeddedService

TEXT = "The Skarrow bridge will close for repairs in June, the council said on Monday."
MORE = "Drivers must take the old ferry road until the work ends in the autumn, it added."
RSS = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Beacon</title>
<link>https://beacon.example/</link><language>en-gb</language>
<item><title>Café &amp; bridge</title><link>/bridge?utm_source=rss</link><description>Short.</description>
<pubDate>3 Jun 2024 06:00 EDT</pubDate><content:encoded><![CDATA[<p>{TEXT}</p>]]></content:encoded></item>
</channel></rss>""".encode("latin-1")
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><title>Beacon</title><entry>
<title type="html">Café &amp;amp; bridge</title><link href="https://beacon.example/bridge"/>
<updated>2024-06-03T10:00:00Z</updated><summary>{TEXT}</summary></entry></feed>""".encode()
CSV = f"""Export of 3 June\r\n\r\nHeadline;Body;Published At;Link;Language;Author ID\r
Café & bridge;{TEXT};2024-06-03 10:00;https://beacon.example/bridge;English;4\r\n""".encode("utf-8-sig")
PAGE = f"""<!DOCTYPE html><html lang="en"><head><title>Café &amp; bridge</title>
<link rel="canonical" href="https://beacon.example/bridge">
<meta property="article:published_time" content="2024-06-03T12:00:00+02:00"></head>
<body><nav><a href="/">Home</a></nav><article><h1>Café &amp; bridge</h1><p>{TEXT}</p></article>
<footer>About us</footer></body></html>""".encode()
ARTICLE = {
    "kind": "article",
    "source": "beacon.example",
    "id": "https://beacon.example/bridge",
    "published_at": "2024-06-03T10:00:00Z",
    "title": "Café & bridge",
    "text": TEXT,
    "url": "https://beacon.example/bridge",
    "lang": "en",
}
LINE = json.dumps(ARTICLE).encode() + b"\n"


def publish(*arguments, stdin=None):
    return CliRunner().invoke(app, ["publish", *map(str, arguments)], input=stdin, catch_exceptions=False)


def printed(*arguments):
    return [json.loads(line) for line in publish(*arguments, "--dry-run", "--json").stdout.splitlines()]


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.fixture
def service(monkeypatch):
    service = EmbeddedService()
    monkeypatch.setattr(connection, "connect", lambda *_: nullcontext(service.engine))
    return service


FILES = {
    "a.xml": RSS,
    "a.atom.gz": gzip.compress(ATOM),
    "a.csv": CSV,
    "table.txt": CSV.partition(b"\r\n\r\n")[2].replace(b";", b"\t"),
    "a.html": PAGE,
    "lines.txt": LINE,
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_article(save, name):
    assert printed(save(name, FILES[name])) == [ARTICLE]


def test_standard_input(save, monkeypatch):
    with save("piped", gzip.compress(LINE)).open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        [record] = read_inputs(["-"])
    assert (record.sender, record.key) == ("stdin:1", f"beacon.example\t{ARTICLE['id']}")


def test_a_folder_is_read_in_order_without_hidden_or_unknown_files(save, tmp_path):
    save("b/2.txt", f"Bridge to close\n\n{TEXT}\n".encode())
    save("a.md", f"{TEXT}\n\n{MORE}".encode())
    save(".hidden.txt", b"Hidden.")
    save("photo.png", b"\x89PNG")
    assert [(row.get("title"), row["text"]) for row in printed(tmp_path)] == [
        (None, f"{TEXT}\n\n{MORE}"),
        ("Bridge to close", TEXT),
    ]
    assert "photo.png" in publish(tmp_path, "--dry-run").stderr


def test_missing_files_are_reported_before_anything_is_sent(save, service):
    with pytest.raises(UserError, match=r"no file or folder one\.csv.*two\.csv"):
        publish(save("a.jsonl", LINE), "one.csv", "two.csv")
    assert service.engine.status().accepted == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,words\n1,Hello\n", "no column named text"),
        ("a.xml", RSS[:-40], "cut short"),
        ("a.xml", b"<orders></orders>", "not RSS, Atom"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x00\x00", "incomplete workbook"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_read_names_the_cause(save, name, content, message):
    result = publish(save(name, content), save("good.jsonl", LINE), "--dry-run")
    assert result.exit_code == 1
    assert message in result.stderr
    assert "Would send 1 article" in result.stderr


@pytest.mark.parametrize(
    "reply",
    [
        {"statuses": [{"id_str": "1", "text": TEXT}, {"id_str": "2", "text": "x", "user": 7}]},
        {"articles": [None, {"text": TEXT}]},
        {"articles": [{"kind": "poem", "text": "x"}, {"text": TEXT}]},
        {"data": [{"id": "2"}, {"id": "1", "text": TEXT}], "meta": {"result_count": 2}},
        {"version": "https://jsonfeed.org/version/1.1", "items": ["x", {"id": "1", "content_text": TEXT}]},
    ],
)
def test_a_faulty_item_costs_its_reply_no_other(save, service, reply):
    result = publish(save("a.json", json.dumps(reply).encode()))
    assert "1 rejected" in result.stderr
    assert len(service.rejected) == 1
    assert [row["sentences"][0]["text"] for row in service.documents.values()] == [TEXT]


@pytest.mark.parametrize("row", [{"title": TEXT, "posts": []}, {"maintext": TEXT, "data": [{"views": 3}]}])
def test_an_article_with_a_list_is_no_wrapper(save, row):
    [found] = printed(save("a.json", json.dumps(row).encode()))
    assert TEXT in found.values()


@pytest.mark.parametrize("chunk", [7, 2**16])
@pytest.mark.parametrize("broken", range(3))
def test_a_syntax_error_in_an_indented_array_costs_one_element(save, monkeypatch, chunk, broken):
    monkeypatch.setattr("newsloom.readers.json_rows._CHUNK", chunk)
    rows = [{"id": f"n{n}", "text": TEXT, "tags": [{"text": "Bridges"}]} for n in range(3)]
    path = save("a.json", json.dumps(rows, indent=2).replace(f'"n{broken}"', "oops").encode())
    assert [row["id"] for row in printed(path)] == [f"n{n}" for n in range(3) if n != broken]
    assert f"Rejected a.json:{3 + 9 * broken}: it is not valid JSON" in publish(path, "--dry-run").stderr


def test_what_is_not_read_or_not_sent_is_reported(save):
    result = publish(save("a.json", b'[{"text": "Hello"}, {"text": oops}, {"text": "Lost"}]'), "--dry-run")
    assert (result.exit_code, "the rest of the file was not read" in result.stderr) == (1, True)
    result = publish(save("b.jsonl", LINE + b'{"text": "Hush", "visibility": "direct"}'), "--dry-run")
    assert "Passed over, being private or holding no post: 1, such as b.jsonl:2." in result.stderr


def test_unreadable_lines_are_rejected_with_their_bytes_and_place(save, service):
    bad = [b'{"text": "cut', b'{"text": "caf\xe9"}', b'{"text": "' + b"a" * 2 * MAX_INPUT_BYTES + b'"}']
    result = publish(save("a.jsonl", b"\n".join([*bad, LINE])), "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"accepted": 1, "rejected": 3, "undated": 0})
    assert "Rejected a.jsonl:2: it is not UTF-8" in result.stderr
    assert [row["sender"] for row in service.rejected] == ["a.jsonl:1", "a.jsonl:2", "a.jsonl:3"]
    assert "over the limit" in service.rejected[2]["reason"]
    sent = [record.value for record in read_inputs([str(save("a.jsonl", b"\n".join(bad)))])]
    assert (sent[:2], len(sent[2])) == (bad[:2], MAX_INPUT_BYTES + 1)
    assert list(service.documents) == [ARTICLE["id"]]


def test_the_exit_code_is_1_if_nothing_is_accepted(save):
    assert publish(save("a.jsonl", b"{}\n"), "--dry-run").exit_code == 1
    assert publish(save("empty.jsonl", b""), "--dry-run").exit_code == 1
    assert publish(save("a.jsonl", LINE), "--follow", "--dry-run").exit_code == 2


def test_options_hold_for_rows_that_do_not_say(save):
    path = save("a.csv", b"text,date\nHello,01/02/2024\n")
    assert "a.csv:2: the date 01/02/2024" in publish(path, "--dry-run").stderr
    [row] = printed(path, "--dates", "dmy", "--kind", "tweet", "--backfill")
    assert (row["kind"], row["published_at"], row["backfill"]) == ("tweet", "2024-02-01T00:00:00Z", True)


def test_numbers_that_pandas_wrote_with_a_point_are_the_same_ids(save):
    [row] = printed(save("a.csv", b"id,repost_of,text\n12.0,7.0,Hello\n"))
    assert (row["id"], row["repost_of"]) == ("12", "7")


def test_kind_names_the_topic(save):
    path = save("a.csv", b"kind,id,query,text\nwatch,w,bridge,\nTweet,t,,Hello\n")
    assert [record.topic for record in read_inputs([str(path)])] == ["watches", "tweets"]


def test_a_delete_notice_is_counted_but_not_printed_and_removes_the_tweet(save, service):
    tweet = save("a.jsonl", json.dumps({"id_str": "11", "text": TEXT, "user": {"screen_name": "p"}}).encode())
    notice = save("b.jsonl", b'{"delete": {"status": {"id_str": "11"}}}')
    dry = publish(notice, "--dry-run", "--json")
    assert (dry.stdout, dry.exit_code) == ("", 0)
    assert "1 delete notice" in dry.stderr
    publish(tweet)
    assert list(service.documents) == ["11"]
    publish(notice)
    assert service.documents == {}
