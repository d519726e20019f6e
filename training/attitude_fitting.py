"""The training loop that the attitude model shares with its teacher. It needs PyTorch."""

import argparse
import random
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, BATCH, OUTCOMES, WARMING_STEPS = 384, 32, 5, 60
Example = dict[str, Any]  # as `training.attitude_examples` writes it
Shares = dict[str, float]  # how often on average one epoch shows each set's examples


class PairReader(nn.Module):
    """An encoder with a head that scores both directions of a pair by the same weights."""

    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 2))

    def read(self, group: list[Example]) -> Tensor:
        """The last states of each example's two mentions."""
        raise NotImplementedError

    def log_odds(self, mentions: Tensor) -> Tensor:
        found: Tensor = self.head(torch.stack([mentions, mentions[:, [1, 0]]], 1).flatten(2)).flatten(1)
        return found

    def logits(self, group: list[Example]) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return outcomes(self.log_odds(self.read(group)), group)

    def loss(self, group: list[Example]) -> Tensor:
        return functional.cross_entropy(self.logits(group), torch.stack([wanted(e) for e in group]))


def outcomes(log_odds: Tensor, group: list[Example]) -> Tensor:
    """The logits of all outcomes, of which the first is no attitude."""
    odds = functional.pad(log_odds.float(), (1, 0))
    odds[torch.tensor([e["first"] is None for e in group]), 3:] = -1e4  # nobody judges the writer
    return odds


def start_run(description: str | None) -> Path:
    """Seeds the random numbers, and returns the folder that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    random.seed(0)
    torch.manual_seed(0)
    return Path(parser.parse_args().folder)


def padded(rows: list[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)


def batches(examples: list[Example]) -> list[list[Example]]:
    """Examples of like length, in a random order."""
    ordered = sorted(examples, key=lambda example: len(example["tokens"]) + 2 * random.random())
    groups = [ordered[i : i + BATCH] for i in range(0, len(ordered), BATCH)]
    return random.sample(groups, len(groups))


def epoch(examples: list[Example], shares: Shares) -> list[list[Example]]:
    shown = (e for e in examples if not e["held_out"])
    return batches([e for e in shown for _ in range(int(shares.get(e["set"], 0) + random.random()))])


def wanted(example: Example) -> Tensor:
    """The mean of the label and the teacher's chances, or whichever of them the example has."""
    known = [torch.tensor(example["taught"])] if "taught" in example else []
    if example["label"] is not None:
        known.append(torch.eye(OUTCOMES)[example["label"]])
    return torch.stack(known).mean(0)


def train(reader: PairReader, examples: list[Example], epochs: list[Shares], rate: float) -> None:
    """The reader stays in its evaluation mode, because dropout is slow on a processor."""
    groups = [group for shares in epochs for group in epoch(examples, shares)]
    weights = [weight for weight in reader.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda n: min((n + 1) / WARMING_STEPS, 1 - n / len(groups))
    )
    reader.zero_grad()
    total = 0.0
    for step, group in enumerate(groups, 1):
        loss = reader.loss(group)
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        total += loss.item()
        if step % 50 == 0:
            print(f"Step {step} of {len(groups)}: loss {total / 50:.3f}", flush=True)
            total = 0.0
