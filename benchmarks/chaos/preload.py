"""Importing this loads the models, in the process that workers are forked from."""

import gc
import os

from benchmarks.chaos import worker  # noqa: F401
from newsloom import worker as life
from newsloom.settings import load_settings
from newsloom.web import background
from newsloom.wiring import AGENTS, topology
from tests.live import addresses

os.environ["TOKENIZERS_PARALLELISM"] = "false"
_settings = load_settings(addresses(os.devnull))
life._warm_up(_settings, topology(_settings), AGENTS)
life._warm_up = lambda *_: None
background.poll_feeds = lambda *_: None  # the old release's state lists feeds, and the run calls no host
gc.freeze()
