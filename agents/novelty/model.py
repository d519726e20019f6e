"""The shipped weights, which `training/novelty.py` learns."""

from functools import cache
from pathlib import Path

from msgspec import Struct

from agents.text.linear import Linear
from stream.codec import decode

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.5  # each model's bias is set so that its best threshold falls here


class Models(Struct):
    relevance: Linear
    novelty: Linear


@cache
def shipped() -> Models:
    models: Models = decode(WEIGHTS_FILE.read_bytes(), Models)
    return models
