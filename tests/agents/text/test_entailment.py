"""The entailment model, and the check of its download."""

import hashlib

import pytest

from agents.core.downloads import hub_model
from agents.text import entailment
from stream.errors import Unavailable
from tests.support import EmbeddedService

PREMISE = "The ferry sank near Velmouth on Monday, and all its passengers were rescued."


@pytest.fixture(scope="module")
def model():
    return entailment.entailment_model(EmbeddedService().settings.cache)


@pytest.mark.parametrize(
    ("hypothesis", "answer"),
    [
        ("A boat went down.", "entailed"),
        ("Every passenger drowned.", "contradicted"),
        ("The ferry was overloaded with cars.", "neutral"),
    ],
)
def test_the_model_tells_the_three_cases_apart(model, hypothesis, answer):
    assert getattr(model.judge(PREMISE, hypothesis), answer) > 0.8


def test_long_texts_are_cut_and_empty_ones_are_accepted(model):
    assert model.judge(PREMISE * 100, PREMISE * 100) == model.judge(PREMISE * 50, PREMISE * 50)
    assert sum(model.judge("", "")) == pytest.approx(1)


def test_a_download_is_used_only_if_it_has_its_checksum(tmp_path, monkeypatch):
    def download(model, name, revision, local_dir):
        (local_dir / name).write_bytes(b"weights")
        return local_dir / name

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    converted = []
    with pytest.raises(Unavailable, match="checksum"):
        hub_model(tmp_path, "harbour/model", "0" * 40, {"file": "0" * 64}, converted.append)
    assert not converted
    checksums = {"file": hashlib.sha256(b"weights").hexdigest()}
    folder = hub_model(tmp_path, "harbour/model", "0" * 40, checksums, converted.append)
    assert converted == [folder]
