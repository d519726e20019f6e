"""The sentences that every format of a report shares."""

from datetime import date

from newsloom.report.periods import Periods, long_date
from newsloom.report.results import WatchCoverage
from newsloom.wording import counted

UNLISTED = "Not listed"
METHOD = (
    "Documents are articles, their reprints, and tweets. Share of voice is a watch's part of all the "
    "documents in this report. Tone is towards the watch's subject, not that of the whole text: a model "
    "judges the English sentences that name it, and can be wrong. Net tone is the positive share less the "
    "negative share, from −100 to +100."
)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def net_tone(tone: float | None) -> str:
    return "–" if tone is None else f"{round(tone * 100):+}".replace("-", "−").replace("+0", "0")


def short_date(day: str) -> str:
    return f"{(parsed := date.fromisoformat(day)).day} {parsed:%b %Y}"


def change(coverage: WatchCoverage) -> str:
    now, before = coverage.current.documents, coverage.previous.documents
    return f"{now / before - 1:+.0%}".replace("-", "−") if before and coverage.comparable else "–"


def summary(coverage: WatchCoverage) -> str:
    """A watch's period in two or three sentences."""
    now, before = coverage.current, coverage.previous
    if not now.documents:
        return f"Nothing matched in this period, against {before.documents:,} in the period before."
    kinds = [
        counted(count, noun)
        for count, noun in ((now.articles, "article"), (now.reprints, "reprint"), (now.tweets, "tweet"))
        if count
    ]
    text = " and ".join(filter(None, (", ".join(kinds[:-1]), kinds[-1])))
    rise = round(100 * (now.documents / before.documents - 1)) if before.documents else 0
    if rise and coverage.comparable:
        text += f", {abs(rise)}% {'more' if rise > 0 else 'fewer'} than in the period before"
    text += f". {now.about:,} {'was' if now.about == 1 else 'were'} about the subject"
    text += f", and {now.passing:,} mentioned it in passing." if now.passing else "."
    if judged := now.positive + now.neutral + now.negative:
        positive, negative = now.positive / judged, now.negative / judged
        text += f" The tone was positive in {positive:.0%} and negative in {negative:.0%}."
    return text


def caveats(periods: Periods, counted_from: date | None, expired: int, narrowed: bool) -> list[str]:
    """What a watch's figures leave out."""
    notes = []
    if counted_from and counted_from > periods.day(periods.previous):
        which = "this period" if counted_from > periods.first_day else "the period before"
        notes.append(f"Counting began on {long_date(counted_from)}, so {which} is incomplete.")
    if narrowed:
        notes.append("A query narrows this report, so it counts only the documents that are still retained.")
    if expired:
        notes.append(
            f"{counted(expired, 'document is', 'documents are')} no longer kept, and only the totals and the "
            "daily figures include them."
        )
    return notes
