"""When a scheduled briefing or report is due, by the clocks of its time zone."""

from datetime import datetime, timedelta
from itertools import count
from typing import get_args

from newsloom.webhooks.config import Webhook, Weekday

_WEEKDAYS = get_args(Weekday)


def last_due(hook: Webhook, now: float) -> int:
    """The latest scheduled time that is not after `now`."""
    today = datetime.fromtimestamp(now, hook.zone).date()
    days = (today - timedelta(days=back) for back in count())
    chosen = (day for day in days if not hook.days or {day.day, _WEEKDAYS[day.weekday()]} & set(hook.days))
    times = (int(datetime.combine(day, hook.time_of_day, hook.zone).timestamp()) for day in chosen)
    return next(due for due in times if due <= now)
