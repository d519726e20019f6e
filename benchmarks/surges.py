"""False alarms and delays of the surge detector on simulated streams: python -m benchmarks.surges"""

from bisect import bisect
from dataclasses import dataclass
from itertools import islice
from statistics import median

import msgspec
import numpy as np

from agents.core.identity import DAY
from agents.coverage import surges
from agents.coverage.surges import HOUR, Series

FIRST_DAY, WARM_UP = 19_999, 28  # a Thursday
HOSTILE = 0.15  # the usual share of a watch's documents
WEEKDAYS = np.array([1.2, 1.1, 0.5, 0.5, 1.2, 1.25, 1.25])  # from Thursday, since 1970 began on one
HOURS = 1 + 0.8 * np.sin((np.arange(24) - 8) * np.pi / 12)


@dataclass(frozen=True)
class Scenario:
    """Poisson arrivals, with quiet nights and weekends."""

    daily: float  # the watch's mean number of documents a day
    others: float = 100  # and that of the rest of the stream
    busy_days: float = 0  # the share of days on which the whole stream is four times as busy
    weekly: bool = False  # the watch has half of its week's news on one weekday, as a Sunday league does
    kinds: int = 1  # 2 if it has as many tweets as articles, each of which can raise false alarms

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


class Watch(msgspec.Struct):
    """The series that the agents keep for one kind of a watch's documents."""

    stream: Series
    volume: Series
    hostile: Series

    def alarms(self, documents, kinds, rng, hostile_share=HOSTILE):
        """For each of its documents, whether that raised an alarm of volume, and one of tone or else None."""

        def detect(series, whole, sensitivity):
            fresh = surges.add(series, whole, time, whole.total)
            return fresh and surges.detect(series, whole, sensitivity.shared([series] * kinds)) is not None

        for time, matches in documents:
            surges.count(self.stream, time)
            if matches:
                volume = detect(self.volume, self.stream, surges.WATCH_VOLUME)
                is_hostile = rng.random() < hostile_share
                yield volume, detect(self.hostile, self.volume, surges.WATCH_TONE) if is_hostile else None

    def copy(self):
        return msgspec.json.decode(msgspec.json.encode(self), type=Watch)


def first_alarm(alarms):
    """The number of the document that raised it, among those that count."""
    counted = (alarm for alarm in alarms if alarm is not None)
    return next((n for n, alarm in enumerate(islice(counted, 30), 1) if alarm), np.inf)


def measure(scenario, months, rises, seed=1):
    """For volume and then for tone: false alarms a month, and the document that caught each fivefold rise.

    Each rise branches off the steady stream at a random hour, unless a false alarm has just been raised.
    """
    rng, watch = np.random.default_rng(seed), Watch(*(Series(FIRST_DAY) for _ in range(3)))
    list(watch.alarms(scenario.documents(rng, FIRST_DAY * DAY, WARM_UP), scenario.kinds, rng))
    start, false, delays = (FIRST_DAY + WARM_UP) * DAY, [], ([], [])
    steady, days = scenario.documents(rng, start, 30 * months), 1 + int(30 / scenario.daily)
    for branch in sorted((start + HOUR * rng.integers(30 * months * 24, size=rises)).tolist()):
        past = bisect(steady, (branch,))
        false += watch.alarms(steady[:past], scenario.kinds, rng)
        steady = steady[past:]
        if branch - watch.volume.high_at > surges.PAUSE:
            rise = watch.copy().alarms(scenario.documents(rng, branch, days, rise=5), scenario.kinds, rng)
            delays[0].append(first_alarm(volume for volume, _ in rise))
        if branch - watch.hostile.high_at > surges.PAUSE:
            turn = watch.copy().alarms(
                scenario.documents(rng, branch, days), scenario.kinds, rng, 5 * HOSTILE
            )
            delays[1].append(first_alarm(tone for _, tone in turn))
    false += watch.alarms(steady, scenario.kinds, rng)
    return [scenario.kinds * sum(map(bool, each)) / months for each in zip(*false, strict=True)], delays


SCENARIOS = {
    "1 a day": Scenario(1),
    "3 a day": Scenario(3),
    "10 a day": Scenario(10),
    "30 a day": Scenario(30),
    "100 a day": Scenario(100, others=300),
    "10 a day, and nothing else in the stream": Scenario(10, others=0),
    "10 a day, with the whole stream fourfold on a tenth of days": Scenario(10, busy_days=0.1),
    "10 a day, half of them on Sundays": Scenario(10, weekly=True),
    "10 articles and 10 tweets a day": Scenario(10, kinds=2),
}

if __name__ == "__main__":
    print("| The watch gets | False alarms a month | Of those, tone | Rises of volume caught | Of tone |")
    print("| --- | --- | --- | --- | --- |")
    for name, scenario in SCENARIOS.items():
        false, delays = measure(scenario, months=24 if scenario.daily > 10 else 48, rises=200)
        caught = (f"{np.mean(np.array(each) <= 10):.0%} ({median(each):g})" for each in delays)
        print(f"| {name} | {sum(false):.2f} | {false[1]:.2f} | {' | '.join(caught)} |", flush=True)
