import numpy as np
import pytest

from agents.text.encoder import WEIGHTS, _tokenizer, encoder, model_folder
from agents.text.inference import load_model
from tests.support import EmbeddedService

CACHE = EmbeddedService().settings.cache


def test_the_rebuilt_graph_gives_the_vectors_of_the_published_one():
    published = load_model(model_folder(CACHE) / WEIGHTS)
    for text in ("", "Fares", "Dockers in Velmouth end their strike. " * 8):
        ids = np.array([_tokenizer(CACHE).encode(text, padding=None).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = published.run(None, inputs)[0][0].mean(axis=0)
        # They are equal on x86. Elsewhere the two graphs may round apart, which quantization magnifies.
        assert encoder(CACHE).encode(text) @ mean == pytest.approx(np.linalg.norm(mean), rel=0.005)
