"""The memory and CPU time of `publish` on large spreadsheets: python -m benchmarks.spreadsheets [ROWS...]"""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from xlsxwriter import Workbook

SENTENCE = "The ferry to Orrin Island sailed again on Monday, after {} days of repairs to its rudder. "


def articles(count: int) -> Iterator[list[str]]:
    yield ["ID", "Outlet", "Date", "Headline", "Body"]
    for n in range(count):
        yield [f"n{n}", "Island Post", "2024-04-29 08:30", f"Ferry {n} sails", SENTENCE.format(n) * 10]


def write(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(articles(count))
        return
    with Workbook(path) as book:  # with one list of all texts, as Excel saves it
        sheet = book.add_worksheet()
        for number, row in enumerate(articles(count)):
            sheet.write_row(number, 0, row)


def main(counts: list[int]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path, count in ((Path(folder, name), count) for name in ("a.csv", "a.xlsx") for count in counts):
            with ProcessPoolExecutor(1) as pool:  # or the writer's memory would count as the child's
                pool.submit(write, path, count).result()
            command = [sys.executable, "-m", "newsloom", "publish", str(path), "--dry-run", "--json"]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            said = child.stderr.read()
            _, _, used = os.wait4(child.pid, 0)
            assert f"Would send {count:,} articles" in said, said
            seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
            print(f"{path.suffix:6}{count:>8,} rows{seconds:6.1f} s of CPU{megabytes:6.0f} MB at the peak")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [1_000, 100_000])
