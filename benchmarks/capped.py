"""Runs a heavy case in a child process, under a cap on its memory and CPU time."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Generic, TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")


class CapExceededError(Exception):
    pass


@dataclass(frozen=True)
class Measured(Generic[T]):
    result: T
    cpu_seconds: float  # of the whole call, with any models that it loads
    peak_megabytes: float  # resident, of the whole child


def run_capped(
    case: Callable[..., T], *arguments: object, megabytes: int = 2_000, cpu_seconds: int = 60
) -> Measured[T]:
    """`case` is a module's top-level function. Its arguments and its result are pickled.

    The memory cap counts all that the child allocates, which is somewhat more than what is resident.
    """
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(_measure, case, arguments, megabytes, cpu_seconds).result()
        except (BrokenProcessPool, MemoryError) as error:
            raise CapExceededError(f"it passed {megabytes:,} MB or {cpu_seconds} s of CPU time") from error


def peak_megabytes() -> float:
    """The most memory that this process has had resident."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _measure(
    case: Callable[..., T], arguments: tuple[object, ...], megabytes: int, cpu_seconds: int
) -> Measured[T]:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 10**6, megabytes * 10**6))
    with threadpool_limits(1):
        started = time.process_time()
        result = case(*arguments)
        return Measured(result, time.process_time() - started, peak_megabytes())
