"""Distils the attitude model from its teacher: `python -m training.attitude_network FOLDER`.

`training.attitude_teacher` writes what it reads in FOLDER. Neither imports anything of newsloom, so they
can run in an environment of their own, with torch, transformers, onnx and onnxruntime.
"""

import argparse
import pickle
import tempfile
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel

from training.attitude_fitting import WIDTH, Example, PairReader, padded, train

BASE, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MODEL_FILE = Path(__file__).parents[1] / "agents" / "text" / "attitudes.onnx"
HEADS, MAX_TOKENS = 12, 128
DROPPED_LAYER = 4  # to save a fifth of the cost
SHARES = {"directed-sentiment": 1, "plover_relations": 1.5, "newsmtsc": 0.6, "patterns": 0.4, "allsides": 1.5}
EPOCHS = [SHARES | {"unlabelled": 0.9}] * 2
# The teacher takes many deeds for neutral, as the crowd did, so a last short epoch adds some.
LAST_EPOCH = {name: share / 4 for name, share in EPOCHS[0].items()} | {"deeds": 2, "unlabelled": 0.1}


class Network(PairReader):
    """BERT over given word vectors. Its clauses come end to end, and are padded only for attention."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table, base = table, AutoModel.from_pretrained(BASE, revision=REVISION)
        start = (
            base.embeddings.position_embeddings.weight[:MAX_TOKENS]
            + base.embeddings.token_type_embeddings.weight[0]
        )
        self.positions = nn.Parameter(start.detach().clone())
        self.marks = nn.Parameter(torch.randn(2, WIDTH) * 0.03)
        self.norm, self.layers = base.embeddings.LayerNorm, base.encoder.layer
        del self.layers[DROPPED_LAYER]
        self.eval()

    def read(self, group: list[Example]) -> Tensor:
        tokens = padded([e["tokens"] for e in group])
        return self.forward(
            self.table[tokens[tokens > 0]], tokens > 0, torch.tensor([e["places"] for e in group])
        )

    def forward(self, vectors: Tensor, used: Tensor, places: Tensor) -> Tensor:
        """`used` has a row for each clause, which is true for as many places as the clause has vectors."""
        size, length = used.shape[0], used.shape[1]
        slots = used.flatten().nonzero()[:, 0]  # where each vector is among the padded ones
        rows = used.flatten().long().cumsum(0).view(size, length) - 1  # and the reverse
        chosen = (places[:, None, :] == torch.arange(length)[:, None]).float().flatten(0, 1)[slots]
        states = self.norm(vectors + self.positions[slots % length] + chosen @ self.marks)
        mask = (used.float()[:, None, None, :] - 1) * 1e4

        def heads(found: Tensor) -> Tensor:
            return found.view(size, -1, HEADS, WIDTH // HEADS).transpose(1, 2)

        def spread(found: Tensor) -> Tensor:
            return heads(found.index_select(0, rows.flatten()))

        for layer in self.layers:
            # Only the two mentions are read afterwards, so the last layer computes nothing else.
            is_last, own = layer is self.layers[-1], layer.attention.self
            asking = states[(rows[:, :1] + places).flatten()] if is_last else states
            query = (heads if is_last else spread)(own.query(asking))
            scores = query @ spread(own.key(states)).transpose(2, 3) * (WIDTH // HEADS) ** -0.5
            attended = (
                ((scores + mask).softmax(-1) @ spread(own.value(states))).transpose(1, 2).reshape(-1, WIDTH)
            )
            states = layer.attention.output(attended if is_last else attended.index_select(0, slots), asking)
            states = layer.output(layer.intermediate(states), states)
        return self.log_odds(states.view(-1, 2, WIDTH))


def export(network: Network, out: Path) -> None:
    """Weights of seven bits cannot overflow on processors without VNNI instructions."""
    from onnxruntime.quantization import quantize_dynamic

    inputs = torch.zeros(27, WIDTH), torch.ones(3, 9, dtype=torch.bool), torch.tensor([[1, 2]] * 3)
    axes = {"vectors": {0: "tokens"}, "used": {0: "size", 1: "length"}, "places": {0: "size"}}
    with tempfile.TemporaryDirectory() as folder:
        plain = f"{folder}/plain.onnx"
        torch.onnx.export(
            network, inputs, plain, input_names=list(axes), dynamic_axes=axes, opset_version=17, dynamo=False
        )
        quantize_dynamic(plain, out, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    torch.manual_seed(0)
    table = torch.frombuffer(bytearray((folder / "vectors").read_bytes()), dtype=torch.float32).view(
        -1, WIDTH
    )
    network, examples = Network(table), pickle.loads((folder / "taught.pickle").read_bytes())
    if (saved := folder / "network.pt").exists():
        network.load_state_dict(torch.load(saved))
    else:
        train(network, examples, EPOCHS, 2e-4)
        torch.save(network.state_dict(), saved)
    train(network, examples, [LAST_EPOCH], 4e-5)
    export(network, MODEL_FILE)


if __name__ == "__main__":
    main()
