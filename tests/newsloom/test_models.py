"""Models are fetched at set-up, and not when the first text that needs one arrives."""

from agents.core import downloads
from agents.text import encoder, entailment, multilingual
from newsloom.settings import load_settings
from newsloom.wiring import topology
from newsloom.worker import _warm_up


def test_a_worker_has_every_model_before_it_joins(monkeypatch):
    asked, fetched, settings = [], downloads.fetched, load_settings()
    monkeypatch.setattr(
        downloads, "fetched", lambda to, what, how: asked.append(what) or fetched(to, what, how)
    )
    _warm_up(settings, topology(settings), ["stories"])
    assert {f"the model {model.MODEL}" for model in (encoder, entailment, multilingual)} <= set(asked)
