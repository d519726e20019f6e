from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.core.identity import iso_time
from agents.intake.dates import parse_time
from agents.intake.fields import usual_fields
from agents.intake.posts import post_of
from stream.errors import Rejection

seeded = settings(derandomize=True, deadline=None, max_examples=100)


def published(**row):
    post = post_of(usual_fields({"text": "A.", **row}), "article", 2_000_000_000)
    return iso_time(post.time) if post.dated else None


@pytest.mark.parametrize(
    "date",
    [
        "mar., 07 mai 2024 10:30:00 +0200",
        "mar, 07 may 2024 10:30:00 +0200",
        "mar, 07 mag 2024 10:30:00 +0200",
        "Di, 07 Mai 2024 10:30:00 MESZ",
        "7. Mai 2024 um 8:30 Uhr",
        "7 mai 2024 à 8h30",
        "7 de maio de 2024 05:30 -0300",
        "7 мая 2024 г., 11:30 MSK",
        "7 Mayıs 2024 Salı 11:30 TRT",
        "Τρίτη 7 Μαΐου 2024 08:30",
        "2024년 5월 7일 08:30",
        "Dienstag, 07.05.2024 08:30 Uhr",
        45419.354166667,
        "45419,354166667",
        "1.71507060000000E+15",
    ],
)
def test_local_and_serial_dates(date):
    assert published(date=date, date_order="dmy") == "2024-05-07T08:30:00Z"


@pytest.mark.parametrize("date", ["gestern", "il y a 2 jours", "Mai 2024", "7 мая", "2024", "1.71507E+09"])
def test_a_relative_or_partial_date_is_not_guessed(date):
    assert published(date=date) is None


@pytest.mark.parametrize(
    "row",
    [
        {"Date": "2024-05-07", "Time": "20:30"},
        {"date": "7 May 2024", "time": "4:30 PM", "timezone": "America/New_York"},
        {"date": "2024-05-07", "time": "4:30 p.m. EDT"},
        {"date": "2024-05-08", "time": "02:00:00", "timezone": "+0530"},
        {"date": "2024-05-07", "time": "22.30 Uhr", "tz": "200"},
        {"date": "2024-05-07", "time": "17:30", "Time Zone": "UTC-3"},
        {"date": "45419", "time": "0.854166667"},
        {"published_date": "2024-05-07T00:00:00", "published_time": "1899-12-30T20:30:00"},
        {"date": "2024-05-07 22:30", "timezone": "CEST"},
        {"date": "2024-05-07T20:30:00Z", "time": "09:00", "timezone": "Asia/Tokyo"},
        {"date": "2024-05-07 20:30", "timezone": "../nowhere"},
        {"time": "2024-05-07 20:30"},
    ],
)
def test_a_date_its_time_and_its_zone_may_be_columns_of_their_own(row):
    assert published(**row) == "2024-05-07T20:30:00Z"


@seeded
@given(st.integers(10**9, 2 * 10**9))
def test_every_spelling_of_a_moment_reads_as_that_moment(seconds):
    moment = datetime.fromtimestamp(seconds, UTC)
    months = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split()
    assert {
        parse_time(seconds / 86400 + 25569),
        parse_time(f"{moment.day} {months[moment.month - 1]} {moment:%Y %X}"),
        parse_time(f"{moment:%d/%m/%Y}", "dmy", f"{moment:%I:%M:%S %p}"),
        parse_time(f"{moment:%a, %d %b %Y %X} GMT"),
    } == {seconds}


PIECES = st.lists(st.sampled_from([*"0123456789:./-+, TZ", "2024", "mars", "PM", "GMT", "年", "\0", "²"]))


@seeded
@given(*[PIECES.map("".join)] * 3)
def test_any_text_is_a_time_or_none_or_ambiguous(date, clock, zone):
    try:
        assert isinstance(parse_time(date, None, clock, zone), int | None)
    except Rejection as rejection:
        assert "day first or month first" in str(rejection)
    assert isinstance(parse_time("2024-05-07", None, clock, zone), int)
