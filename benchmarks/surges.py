"""False alarms and delays of the surge detector on simulated streams: python -m benchmarks.surges"""

from bisect import bisect
from dataclasses import dataclass
from statistics import median

import msgspec
import numpy as np

from agents.core.identity import DAY
from agents.coverage import surges
from agents.coverage.surges import HOUR, Series

FIRST_DAY, WARM_UP = 19_999, 28  # a Thursday
WEEKDAYS = np.array([1.2, 1.1, 0.5, 0.5, 1.2, 1.25, 1.25])  # from Thursday, since 1970 began on one
HOURS = 1 + 0.8 * np.sin((np.arange(24) - 8) * np.pi / 12)


@dataclass(frozen=True)
class Scenario:
    """Poisson arrivals, with quiet nights and weekends."""

    daily: float  # the watch's mean number of documents a day
    others: float = 100  # and that of the rest of the stream
    busy_days: float = 0  # the share of days on which the whole stream is four times as busy
    weekly: bool = False  # the watch has half of its week's news on one weekday, as a Sunday league does

    def documents(self, rng, start, days, rise=1):
        """Each one's time, and whether the watch matches it."""
        hours = np.arange(start // HOUR, start // HOUR + days * 24)
        busy = np.where(rng.random(days + 1) < self.busy_days, 4, 1)[hours // 24 - start // DAY]
        pattern, weekday = HOURS[hours % 24] * busy / 24, hours // 24 % 7
        own = np.where(weekday == 3, 3.5, 3.5 / 6) if self.weekly else WEEKDAYS[weekday]
        found = []
        for matches, rates in ((True, rise * self.daily * own), (False, self.others * WEEKDAYS[weekday])):
            starts = np.repeat(hours * HOUR, rng.poisson(rates * pattern))
            found += [(time, matches) for time in (starts + rng.integers(1, HOUR, len(starts))).tolist()]
        return sorted(found)


def alarms(documents, state):
    """For each of the watch's documents, whether it raised an alarm."""
    series, stream = state
    for time, matches in documents:
        surges.count(stream, time)
        if matches:
            fresh = surges.add(series, stream, time, stream.total)
            yield fresh and surges.detect(series, stream, surges.WATCH_SENSITIVITY) is not None


def measure(scenario, months, rises, seed=1):
    """False alarms a month, and for each fivefold rise the number of the document that caught it.

    Each rise branches off the steady stream at a random hour, unless a false alarm has just been raised.
    """
    rng, state = np.random.default_rng(seed), (Series(FIRST_DAY), Series(FIRST_DAY))
    list(alarms(scenario.documents(rng, FIRST_DAY * DAY, WARM_UP), state))
    start, false, delays = (FIRST_DAY + WARM_UP) * DAY, 0, []
    steady = scenario.documents(rng, start, 30 * months)
    for branch in sorted(start + HOUR * rng.integers(30 * months * 24, size=rises)):
        past = bisect(steady, (branch,))
        false, steady = false + sum(alarms(steady[:past], state)), steady[past:]
        if branch - state[0].high_at > surges.PAUSE:
            copy = msgspec.json.decode(msgspec.json.encode(state), type=tuple[Series, Series])
            rise = scenario.documents(rng, int(branch), 1 + int(15 / scenario.daily), rise=5)
            delays.append(next((n for n, alarm in enumerate(alarms(rise, copy), 1) if alarm), np.inf))
    return (false + sum(alarms(steady, state))) / months, delays


SCENARIOS = {
    "1 a day": Scenario(1),
    "3 a day": Scenario(3),
    "10 a day": Scenario(10),
    "30 a day": Scenario(30),
    "100 a day": Scenario(100, others=300),
    "10 a day, and nothing else in the stream": Scenario(10, others=0),
    "10 a day, with the whole stream fourfold on a tenth of days": Scenario(10, busy_days=0.1),
    "10 a day, half of them on Sundays": Scenario(10, weekly=True),
}

if __name__ == "__main__":
    print("| The watch gets | False alarms a month | Rises caught within ten documents | Median document |")
    print("| --- | --- | --- | --- |")
    for name, scenario in SCENARIOS.items():
        false, delays = measure(scenario, months=12 if scenario.daily > 10 else 36, rises=200)
        print(f"| {name} | {false:.2f} | {np.mean(np.array(delays) <= 10):.0%} | {median(delays):g} |")
