"""Trains the attitude model: `python -m training.attitude_network EXAMPLES`. It needs PyTorch.

`training.attitude_examples` writes EXAMPLES. This module imports nothing of newsloom, so that it can run
in an environment of its own, with torch, transformers, onnx and onnxruntime.
"""

import argparse
import pickle
import random
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

BASE = "sentence-transformers/all-MiniLM-L6-v2"
MODEL_FILE = Path(__file__).parents[1] / "agents" / "text" / "attitudes.onnx"
WIDTH, HEADS, MAX_TOKENS, BATCH = 384, 12, 128, 32
DROPPED_LAYER = 4  # after the first stage, to save a fifth of the cost
# For each epoch, how often on average it shows each set's examples. The second stage is mostly about news.
FIRST_STAGE = [{"directed-sentiment": 1, "plover_relations": 1.5, "newsmtsc": 0.5, "patterns": 0.5}] * 2
SECOND_STAGE = [
    {"directed-sentiment": 0.4, "plover_relations": 1, "newsmtsc": 0.2, "patterns": 0.3, "allsides": 1.3}
] * 3
Example = dict[str, Any]  # as `training.attitude_examples` writes it


class Network(nn.Module):
    """BERT over given word vectors. Both directions of a pair are scored by the same weights."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table, base = table, AutoModel.from_pretrained(BASE)
        start = (
            base.embeddings.position_embeddings.weight[:MAX_TOKENS]
            + base.embeddings.token_type_embeddings.weight[0]
        )
        self.positions = nn.Parameter(start.detach().clone())
        self.marks = nn.Parameter(torch.randn(2, WIDTH) * 0.03)
        self.norm, self.layers = base.embeddings.LayerNorm, base.encoder.layer
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2))

    def read(self, group: list[Example]) -> Tensor:
        tokens = nn.utils.rnn.pad_sequence([torch.tensor(e["tokens"]) for e in group], batch_first=True)
        return self.forward(self.table[tokens], tokens > 0, torch.tensor([e["places"] for e in group]))

    def forward(self, vectors: Tensor, used: Tensor, places: Tensor) -> Tensor:
        size, length = vectors.shape[0], vectors.shape[1]
        chosen = (places[:, :, None] == torch.arange(length)).float()
        states = self.norm(vectors + self.positions[:length] + chosen.transpose(1, 2) @ self.marks)
        mask = (used.float()[:, None, None, :] - 1) * 1e4
        for layer in self.layers:
            # Only the two mentions are read afterwards, so the last layer computes nothing else.
            asking = chosen @ states if layer is self.layers[-1] else states
            own, mixed = layer.attention.self, layer.attention.output
            query, key, value = (
                found.view(size, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
                for found in (own.query(asking), own.key(states), own.value(states))
            )
            weights = (query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5 + mask).softmax(-1)
            attended = (weights @ value).transpose(1, 2).reshape(size, -1, WIDTH)
            states = mixed(attended, asking)
            states = layer.output(layer.intermediate(states), states)
        odds: Tensor = self.head(torch.stack([states, states[:, [1, 0]]], 1).flatten(2)).flatten(1)
        return odds


def batches(examples: list[Example]) -> list[list[Example]]:
    """Examples of like length, in a random order."""
    ordered = sorted(examples, key=lambda example: len(example["tokens"]) + 3 * random.random())
    groups = [ordered[i : i + BATCH] for i in range(0, len(ordered), BATCH)]
    return random.sample(groups, len(groups))


def logits(network: Network, group: list[Example]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        odds = functional.pad(network.read(group).float(), (1, 0))
    odds[torch.tensor([e["first"] is None for e in group]), 3:] = -1e4  # nobody has an attitude to the writer
    return odds


def train(network: Network, examples: list[Example], shares: list[dict[str, float]], rate: float) -> None:
    epochs = [
        batches([e for e in examples for _ in range(int(share.get(e["set"], 0) + random.random()))])
        for share in shares
    ]
    weights, steps = (
        [weight for weight in network.parameters() if weight.requires_grad],
        sum(map(len, epochs)),
    )
    optimizer = torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / 60, 1 - n / steps))
    network.train()
    for groups in epochs:
        total = 0.0
        for group in groups:
            loss = functional.cross_entropy(logits(network, group), torch.tensor([e["label"] for e in group]))
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        print(f"Loss {total / len(groups):.3f}", flush=True)
    network.eval()


def export(network: Network, out: Path) -> None:
    """Weights of seven bits cannot overflow on processors without VNNI instructions."""
    from onnxruntime.quantization import quantize_dynamic

    inputs = torch.zeros(3, 9, WIDTH), torch.ones(3, 9, dtype=torch.bool), torch.tensor([[1, 2]] * 3)
    axes = {"vectors": {0: "size", 1: "length"}, "used": {0: "size", 1: "length"}, "places": {0: "size"}}
    with tempfile.TemporaryDirectory() as folder:
        plain = f"{folder}/plain.onnx"
        torch.onnx.export(
            network, inputs, plain, input_names=list(axes), dynamic_axes=axes, opset_version=17, dynamo=False
        )
        quantize_dynamic(plain, out, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    stored = pickle.loads(parser.parse_args().examples.read_bytes())
    random.seed(0)
    torch.manual_seed(0)
    examples = [example for example in stored["examples"] if not example["held_out"]]
    table = torch.frombuffer(bytearray(stored["vectors"]), dtype=torch.float32).view(-1, WIDTH)
    train(network := Network(table), examples, FIRST_STAGE, 2e-4)
    del network.layers[DROPPED_LAYER]
    train(network, examples, SECOND_STAGE, 1.3e-4)
    export(network, MODEL_FILE)


if __name__ == "__main__":
    main()
