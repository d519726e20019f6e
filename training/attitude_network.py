"""Trains the attitude model: `python -m training.attitude_network EXAMPLES`. It needs PyTorch.

A DeBERTa teacher learns from the labelled examples, and a small MiniLM student from those and from the
teacher's judgement of many more. `training.attitude_examples` writes EXAMPLES. This module imports nothing
of newsloom, so that it can run in an environment of its own, with torch, transformers, onnx and onnxruntime.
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
from transformers import AutoModel, AutoTokenizer

TEACHER, STUDENT = "cross-encoder/nli-deberta-v3-xsmall", "sentence-transformers/all-MiniLM-L6-v2"
MODEL_FILE = Path(__file__).parents[1] / "agents" / "text" / "attitudes.onnx"
WIDTH, HEADS, MAX_TOKENS, BATCH = 384, 12, 128, 32
STUDENT_LAYERS = (0, 1, 3, 5)
# For each epoch, how often on average it shows each set's examples.
TEACHER_EPOCHS = [
    {"directed-sentiment": 0.9, "plover_relations": 1, "newsmtsc": 0.4, "patterns": 0.3, "allsides": 1},
    {"directed-sentiment": 0.7, "plover_relations": 1.5, "newsmtsc": 0.35, "patterns": 0.2, "allsides": 2},
]
STUDENT_EPOCHS = [
    {
        "directed-sentiment": 1,
        "plover_relations": 2,
        "newsmtsc": 0.5,
        "patterns": 0.5,
        "allsides": 1.5,
        "unlabelled": 1,
    }
] * 4
TEACHER_SHARE = 0.6  # of the student's target, where there is also a label
Example = dict[str, Any]  # as `training.attitude_examples` writes it; `taught` is added here


def both_ways(head: nn.Module, states: Tensor) -> Tensor:
    """Both directions of a pair are scored by the same weights."""
    odds: Tensor = head(torch.stack([states, states[:, [1, 0]]], 1).flatten(2)).flatten(1)
    return odds


def new_head() -> nn.Module:
    return nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2))


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer, self.base = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER)
        self.base.embeddings.word_embeddings.requires_grad_(False)
        self.marks, self.head = nn.Parameter(torch.randn(2, WIDTH) * 0.03), new_head()
        # Clauses are short, and attending to distances that never occur would double the cost.
        encoder, reach = self.base.encoder, 40
        middle = len(encoder.rel_embeddings.weight) // 2
        near = encoder.rel_embeddings.weight[middle - reach : middle + reach].detach().clone()
        encoder.rel_embeddings = nn.Embedding.from_pretrained(near)
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = reach

    def read(self, group: list[Example]) -> Tensor:
        cased = [[w.title() if w in ("smith", "jones", "miller") else w for w in e["words"]] for e in group]
        found = self.tokenizer(cased, is_split_into_words=True, padding=True, return_tensors="pt")
        places = [
            [0 if word is None else found.word_to_tokens(i, word).start for word in (e["first"], e["second"])]
            for i, e in enumerate(group)
        ]
        chosen = functional.one_hot(torch.tensor(places), found.input_ids.shape[1]).float()
        vectors = self.base.embeddings.word_embeddings(found.input_ids) + chosen.transpose(1, 2) @ self.marks
        states = self.base(inputs_embeds=vectors, attention_mask=found.attention_mask).last_hidden_state
        return both_ways(self.head, chosen @ states)


class Student(nn.Module):
    """BERT over given word vectors."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table, base = table, AutoModel.from_pretrained(STUDENT)
        start = (
            base.embeddings.position_embeddings.weight[:MAX_TOKENS]
            + base.embeddings.token_type_embeddings.weight[0]
        )
        self.positions = nn.Parameter(start.detach().clone())
        self.marks = nn.Parameter(torch.randn(2, WIDTH) * 0.03)
        self.norm, self.head = base.embeddings.LayerNorm, new_head()
        self.layers = nn.ModuleList(base.encoder.layer[i] for i in STUDENT_LAYERS)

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
        return both_ways(self.head, states)


def batches(examples: list[Example]) -> list[list[Example]]:
    """Examples of like length, in a random order."""
    ordered = sorted(examples, key=lambda example: len(example["tokens"]) + 3 * random.random())
    groups = [ordered[i : i + BATCH] for i in range(0, len(ordered), BATCH)]
    return random.sample(groups, len(groups))


def logits(network: Teacher | Student, group: list[Example]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        odds = functional.pad(network.read(group).float(), (1, 0))
    odds[torch.tensor([e["first"] is None for e in group]), 3:] = -1e4  # nobody has an attitude to the writer
    return odds


def target(example: Example) -> Tensor:
    if example["label"] is None:
        return torch.tensor(example["taught"])
    label = torch.eye(5)[example["label"]]
    return label.lerp(torch.tensor(example["taught"]), TEACHER_SHARE) if "taught" in example else label


def train(
    network: Teacher | Student, examples: list[Example], shares: list[dict[str, float]], rate: float
) -> None:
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
    network.eval()  # dropout would slow training by a third, and there are too few epochs to need it
    for groups in epochs:
        total = 0.0
        for group in groups:
            loss = functional.cross_entropy(logits(network, group), torch.stack([target(e) for e in group]))
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        print(f"Loss {total / len(groups):.3f}", flush=True)


@torch.no_grad()
def teach(teacher: Teacher, examples: list[Example]) -> None:
    """Give each example the teacher's chances, unless its label is right by construction."""
    for group in batches([example for example in examples if example["set"] not in ("patterns", "allsides")]):
        for example, chances in zip(group, logits(teacher, group).softmax(1).tolist(), strict=True):
            example["taught"] = chances


def export(network: Student, out: Path) -> None:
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
    train(teacher := Teacher(), examples, TEACHER_EPOCHS, 1e-4)
    teach(teacher, examples)
    table = torch.frombuffer(bytearray(stored["vectors"]), dtype=torch.float32).view(-1, WIDTH)
    train(student := Student(table), examples, STUDENT_EPOCHS, 2e-4)
    export(student, MODEL_FILE)


if __name__ == "__main__":
    main()
