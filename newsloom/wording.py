"""Phrases for messages."""

from agents.core.alerts import Alert

ALONE = "Only one source so far"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def language_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, code))


def language_remark(lang: str | None, only_in: str | None = None) -> str | None:
    """Says that only one language's press has it, or else names a language other than the message's."""
    if only_in:
        return f"Only in {language_name(only_in)}"
    return f"In {language_name(lang)}" if lang and lang != "en" else None


def one_line(text: str) -> str:
    return " ".join(text.split())


def is_date(at: str) -> bool:
    """A date that came with no time is stored as midnight in UTC, and is that same day everywhere."""
    return at.endswith("T00:00:00Z")


def minute(at: str) -> str:
    """With a no-break space, which keeps it on one line of a table."""
    return at[:10] if is_date(at) else f"{at[:10]}\N{NO-BREAK SPACE}{at[11:16]}"


def alert_remarks(alert: Alert) -> list[str]:
    """What to say beside an alert's title: a new fact, a lone source, its language and its watches."""
    remarks = []
    if alert.development and (change := alert.detail.get("change")):
        remarks.append(f"Update ({change})")
    if alert.detail.get("stands_alone"):
        remarks.append("Only one source at the time")  # an alert is not rewritten when others follow
    if language := language_remark(alert.detail.get("lang"), alert.detail.get("only_in")):
        remarks.append(language)
    if alert.watches:
        remarks.append(f"{'Watches' if alert.watches[1:] else 'Watch'}: {', '.join(alert.watches)}")
    return remarks
