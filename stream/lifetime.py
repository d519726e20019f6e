"""Set-up for processes that exist only to run agents."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading


def exit_with_parent() -> None:
    """In a `multiprocessing` child: leave Ctrl-C to the parent, and end when the parent does."""
    parent = multiprocessing.parent_process()

    def wait() -> None:
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def tune_garbage_collector() -> None:
    """Collect garbage less often. Do not call this in a user's program that embeds the engine.

    Rows live long and form no cycles. At its usual pace the collector takes a third of an agent's
    time, and a full pass holds up alerts for seconds.
    """
    gc.set_threshold(20_000, 2, 5_000)
    skip_last_collection()


def skip_last_collection() -> None:
    """Leave the heap to the operating system at exit. With models loaded, collecting it takes 0.3 s."""
    atexit.register(gc.freeze)
