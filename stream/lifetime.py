"""Keeps a helper process from outliving the one that started it."""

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
