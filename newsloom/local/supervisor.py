"""Runs programs, restarts those that die, and leaves none behind."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Self

import orjson

from stream.disk import full_disk
from stream.errors import Unavailable, UserError

# Every program joins this shell's process group. When we end, even by kill -9, the shell's input closes
# and it kills the group.
_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]
STOP_SECONDS = 30
START_SECONDS = 180
MAX_PAUSE_SECONDS = 3
MAX_LOG_BYTES = 20 * 2**20
LAST_LINES = 10
_NO_ROOM = re.compile("No space left on device|quota exceeded|File too large")


@dataclass
class Program:
    name: str
    command: list[str]
    address: tuple[str, int] | None = None  # where it listens once it has started
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class _Child:
    program: Program
    process: subprocess.Popen[bytes]
    started: float
    restart_at: float | None = None


class Supervisor:
    """Keeps NAME.log and NAME.pid for each program in `folder`."""

    def __init__(self, folder: Path, report: Callable[[str], None]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._report = folder, report
        self._full = False
        self._stages: list[list[_Child]] = []  # the programs of each call of `start`
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Stops the programs started last first, so that workers can finish while their servers are up."""
        try:
            for children in reversed(self._stages):
                for child in children:
                    child.process.terminate()
                for child in children:
                    with suppress(subprocess.TimeoutExpired):
                        child.process.wait(STOP_SECONDS)
        finally:
            self._guard.communicate()
            for child in chain(*self._stages):
                child.process.wait()
                self._file(child.program, "pid").unlink(missing_ok=True)

    def start(self, *programs: Program) -> None:
        """Start programs together, and wait until they listen."""
        self._stages.append([])
        for program in programs:
            self._stages[-1].append(_Child(program, self._spawn(program), time.monotonic()))
        self.wait_until(lambda: all(_listens(p.address) for p in programs if p.address))

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Wait until `ready` is true, ignoring `Unavailable`. A program that dies meanwhile is an error."""
        deadline = time.monotonic() + START_SECONDS
        while True:
            with suppress(Unavailable):
                if ready():
                    return
            for child in chain(*self._stages):
                if child.process.poll() is not None:
                    raise UserError(f"{child.program.name} could not start. {self._cause(child)}")
            if time.monotonic() > deadline:
                raise UserError(
                    f"The service has not started in {START_SECONDS} seconds. See {self._folder}."
                )
            time.sleep(0.2)

    def tend(self) -> None:
        """Restart dead programs and rotate logs. One that died soon after it started waits a moment."""
        now, full = time.monotonic(), full_disk(self._folder.parent)
        if full and not self._full:
            self._report(f"{full} Programs that stop meanwhile are restarted once there is room.")
        self._full = bool(full)
        if full:
            return
        for child in chain(*self._stages):
            program = child.program
            self._rotate_log(program)
            if child.process.poll() is None:
                continue
            if child.restart_at is None:
                child.restart_at = max(now, child.started + MAX_PAUSE_SECONDS)
                self._report(f"Restarting {program.name}. {self._cause(child)}")
            if now >= child.restart_at:
                child.process, child.started, child.restart_at = self._spawn(program), now, None

    def _spawn(self, program: Program) -> subprocess.Popen[bytes]:
        with self._file(program, "log").open("ab") as log:
            process = subprocess.Popen(
                program.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | program.environment,
                process_group=self._guard.pid,
            )
        self._file(program, "pid").write_text(f"{process.pid}\n")
        return process

    def _file(self, program: Program, suffix: str) -> Path:
        return self._folder / f"{program.name}.{suffix}"

    def _rotate_log(self, program: Program) -> None:
        log = self._file(program, "log")
        if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
            shutil.copyfile(log, self._file(program, "log.1"))
            os.truncate(log, 0)

    def _cause(self, child: _Child) -> str:
        if full := full_disk(self._folder.parent):
            return full
        if (code := child.process.returncode) == -signal.SIGXFSZ:
            return "One of its files is full: it has reached the limit on file size (`ulimit -f`)."
        if code < 0:
            return f"Signal {-code} ended it."
        log = self._file(child.program, "log")
        lines = [line for line in log.read_text(errors="replace").splitlines() if line[:1].strip()]
        last = lines[-1] if lines else ""
        # Kafka and Redis give the cause some lines before they exit.
        last = next((line for line in lines[-LAST_LINES:] if _NO_ROOM.search(line)), last)
        with suppress(ValueError, KeyError, TypeError):
            last = orjson.loads(last)["message"]
        return f"{last.removeprefix('newsloom: ')[:500]} (See {log}.)"


def _listens(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, timeout=1).close()
    except OSError:
        return False
    return True
