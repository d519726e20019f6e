"""Records that are built to be slow, each through all the agents under a cap on memory and CPU time.

python -m benchmarks.hostile_records [CASE...]
"""

import json
import sys
from collections.abc import Callable, Iterable
from itertools import count, islice, product
from string import ascii_lowercase

from agents.intake.rejections import REJECTED
from agents.intake.size import MAX_DIFFERENT_TOKENS, MAX_TOKENS
from agents.intake.validation import MAX_ITEMS
from benchmarks.capped import CapExceededError, run_capped
from benchmarks.common import cpu_seconds
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.embedded import EmbeddedEngine
from stream.topics import Input

MEGABYTES, CPU_SECONDS = 1_500, 45
TOKENS = MAX_TOKENS - 100
YARDSTICK = "prose"


def _words() -> Iterable[str]:
    return map("".join, product(ascii_lowercase, repeat=4))


def _prose() -> str:
    sentences = (
        f"The {word} ferry left Varnholt on Monday with {number} people, and Oda Brenwick said that the "
        "harbour would stay open until the storm had passed."
        for number, word in zip(count(2), _words())
    )
    return " ".join(islice(sentences, 6_400))


def _quarrels() -> str:
    names = (word.title() for word in _words())
    lines = (
        " and ".join(f"{next(names)} Voss attacked {next(names)} Pell" for _ in range(9)) for _ in count()
    )
    return ".\n".join(islice(lines, 2_000))


def _text(text: str, topic: str = "articles", lang: str = "en") -> Input:
    record = {"text": text, "lang": lang, "subject": "Ferry", "published_at": "2024-05-01"}
    return Input(topic, json.dumps(record, ensure_ascii=False).encode())


def _record(topic: str, **fields: object) -> Input:
    return Input(topic, json.dumps(fields).encode())


CASES: dict[str, Callable[[], Input]] = {
    YARDSTICK: lambda: _text(_prose()),
    "numbers-900kB": lambda: _text("1," * 450_000),
    "numbers-900kB-reference": lambda: _text("1," * 450_000, "references"),
    "japanese-900kB": lambda: _text("港の" * 150_000, lang="ja"),
    "numbers": lambda: _text("1," * (TOKENS // 2)),
    "numbers-tweet": lambda: _text("1," * (TOKENS // 2), "tweets"),
    "new-words-950kB": lambda: _text(" ".join(islice(_words(), 190_000))),
    "new-words": lambda: _text(" ".join(list(islice(_words(), MAX_DIFFERENT_TOKENS - 100)) * 3)),
    "new-compounds": lambda: _text(
        " ".join(f"{a}.{b}" for a, b in islice(product(islice(_words(), 300), repeat=2), 66_000))
    ),
    "brackets": lambda: _text(" ".join(f"{'(' * 38}{word}{')' * 38}" for word in islice(_words(), 2_500))),
    "names": lambda: _text(_quarrels()),
    "names-tweet": lambda: _text(_quarrels(), "tweets"),
    "short-lines": lambda: _text("\n".join(f"{word.title()}!" for word in islice(_words(), 49_000))),
    "one-word": lambda: _text("a" * 990_000),
    "accents": lambda: _text("a" + "\u0301\u0323" * 240_000),
    "spaces": lambda: _text("a" + " \t" * 300_000 + "b"),
    "tags": lambda: _text("<p><div class=" * 60_000 + "</p>Ferry"),
    "chinese": lambda: _text("".join(chr(0x4E00 + i * i % 20_011) for i in range(TOKENS)), lang="zh"),
    "backslashes": lambda: Input("tweets", (b"visibility" + b"\\" * 90) * 9_000),
    "many-items": lambda: _record("articles", articles=[{"text": w} for w in islice(_words(), MAX_ITEMS)]),
    "title": lambda: _record("articles", title="1," * 1_000),
    "watch": lambda: _record("watches", id="w", query="1," * 500),
    "watch-words": lambda: _record("watches", id="w", query=" ".join(islice(_words(), 64))),
}


def run(name: str) -> tuple[float, str]:
    """The record's CPU seconds once the models are loaded, and what became of it."""
    engine, record = EmbeddedEngine(topology(load_settings())), CASES[name]()
    engine.send([_text("The ferry sailed."), _text("The ferry is late.", "tweets")])
    seconds = cpu_seconds(lambda: engine.send([record]))
    reasons = [f"{row.agent}: {row.reason[:60]}" for _, row in engine.view.rows(REJECTED)]
    return seconds, reasons[0] if reasons else "accepted"


def main() -> int:
    yardstick, exceeded = None, False
    for name in sys.argv[1:] or CASES:
        try:
            measured = run_capped(run, name, megabytes=MEGABYTES, cpu_seconds=CPU_SECONDS)
        except CapExceededError as error:
            print(f"{name:24} FAILED: {error}", flush=True)
            exceeded = True
            continue
        seconds, outcome = measured.result
        yardstick = seconds if name == YARDSTICK else yardstick
        ratio = f"{seconds / yardstick:5.2f} x prose" if yardstick else ""
        print(f"{name:24} {seconds:6.2f} s {ratio} {measured.peak_megabytes:6,.0f} MB  {outcome}", flush=True)
    return int(exceeded)


if __name__ == "__main__":
    sys.exit(main())
