"""The real worker, with triggers for the faults that must strike at one exact point.

A signal arms each trigger.
The safeguard `fence` or `dedup` can be removed, to show that the verifier notices.
"""

import os
import signal
import sys
import threading
from itertools import count
from pkgutil import resolve_name

from agents.novelty.agent import NoveltyAgent
from newsloom.cli import main
from stream.kafka import consumer, task_store
from stream.kafka.task_store import TaskStore
from stream.lifetime import exit_with_parent
from stream.task import Task

POISON = "poison"
SESSION_SECONDS = 4  # less than the usual, so that more faults fit in a run
DIE_BEFORE_RELAY, DIE_BEFORE_TRIM, FREEZE_BEFORE_COMMIT = signal.SIGUSR1, signal.SIGALRM, signal.SIGUSR2
FREEZE_STORIES = signal.SIGVTALRM


def poison_novelty() -> None:
    """The agent raises on a poisoned document, after it has changed its tables."""
    on_document = NoveltyAgent.on_document

    def raising(agent, event):
        on_document(agent, event)
        if event.document.ref.id.startswith(POISON):
            raise RuntimeError("poisoned")

    NoveltyAgent.on_document = raising


def add_triggers(commits) -> None:
    armed = set()
    for trigger in (DIE_BEFORE_RELAY, DIE_BEFORE_TRIM, FREEZE_BEFORE_COMMIT, FREEZE_STORIES):
        signal.signal(trigger, lambda number, _: armed.add(number))
    commit, mark_sent = TaskStore.commit, TaskStore.mark_sent

    def committing(self, entries):
        changing = [entry.task for entry in entries if entry.commit.changes]
        stories = any(task.startswith("stories") for task in changing)
        freezing = {FREEZE_BEFORE_COMMIT, FREEZE_STORIES} if stories else {FREEZE_BEFORE_COMMIT}
        if armed & freezing and changing:
            armed.difference_update(freezing)
            signal.pthread_kill(threading.get_ident(), signal.SIGSTOP)
        batches = commit(self, entries)
        commits.value += 1
        if DIE_BEFORE_RELAY in armed and any(batch.outputs for batch in batches):
            os.kill(os.getpid(), signal.SIGKILL)
        return batches

    def marking(self, batches):
        if DIE_BEFORE_TRIM in armed and any(
            batch.task.startswith(("intake", "stories")) for batch in batches
        ):
            os.kill(os.getpid(), signal.SIGKILL)
        mark_sent(self, batches)

    TaskStore.commit, TaskStore.mark_sent = committing, marking


def remove(safeguard: str) -> None:
    if safeguard == "fence":
        task_store.SCRIPT = task_store.SCRIPT.replace("for task = 2, #KEYS do", "for task = 2, 1 do")
    if safeguard == "dedup":
        advance = Task._advance

        def forgetful(task, message):
            task._progress.high_water_marks.clear()
            return advance(task, message)

        Task._advance = forgetful


def die_before(method: str, call: int) -> None:
    """Before the nth call of a method, given as MODULE:CLASS.NAME."""
    owner, name = method.rsplit(".", 1)
    original, calls = resolve_name(method), count(1)

    def dying(*arguments, **options):
        if next(calls) == call:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*arguments, **options)

    setattr(resolve_name(owner), name, dying)


def run(log, environment, arguments, without, commits, death) -> None:
    """A command of newsloom's, in a forked process."""
    exit_with_parent()
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    os.environ.clear()
    os.environ.update(environment)
    consumer.SESSION_SECONDS = SESSION_SECONDS
    add_triggers(commits)
    poison_novelty()
    for removed in without:
        remove(removed)
    if death:
        die_before(*death)
    sys.argv[1:] = arguments
    main()
