"""Distils the whole attitude network from its teacher: `python -m training.attitude_network FOLDER`.

`training.attitude_teacher` writes what it reads in FOLDER. Neither imports anything of newsloom, so they
can run in an environment of their own, with torch and transformers.
"""

import pickle
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from training.attitude_fitting import WIDTH, Example, PairReader, padded, start_run, train

BASE, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
HEAD_WIDTH, MAX_TOKENS = 32, 128
DROPPED_LAYER = 4  # to save a fifth of the cost
SHARES = {"directed-sentiment": 1, "plover_relations": 1.5, "newsmtsc": 0.6, "patterns": 0.4, "allsides": 1.5}
EPOCHS = [SHARES | {"unlabelled": 0.9}] * 2
# The teacher takes many deeds for neutral, as the crowd did, so a last short epoch adds some.
LAST_EPOCH = {name: share / 4 for name, share in EPOCHS[0].items()} | {"deeds": 2, "unlabelled": 0.1}


class Network(PairReader):
    """BERT over given word vectors. Its clauses come end to end, and are padded only for attention."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        vectors = bytearray((folder / "vectors").read_bytes())
        self.table = torch.frombuffer(vectors, dtype=torch.float32).view(-1, WIDTH)
        base = AutoModel.from_pretrained(BASE, revision=REVISION)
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
        return self.states(*self.inputs(group))[-1].view(-1, 2, WIDTH)

    def inputs(self, group: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        tokens = padded([e["tokens"] for e in group])
        return self.table[tokens[tokens > 0]], tokens > 0, torch.tensor([e["places"] for e in group])

    def states(self, vectors: Tensor, used: Tensor, places: Tensor) -> list[Tensor]:
        """What each layer gives. `used` has a row for each clause, true for as many places as it has vectors.

        Only the two mentions are read afterwards, so the last layer computes nothing else.
        """
        length = used.shape[1]
        slots = used.flatten().nonzero()[:, 0]  # where each vector is among the padded ones
        rows = used.flatten().long().cumsum(0).view(-1, length) - 1  # and the reverse
        mentions = rows[:, :1] + places
        chosen = (places[:, None, :] == torch.arange(length)[:, None]).float().flatten(0, 1)[slots]
        found = [self.norm(vectors + self.positions[slots % length] + chosen @ self.marks)]
        mask = (used.float()[:, None, None, :] - 1) * 1e4
        for layer in self.layers:
            states, own, is_last = found[-1], layer.attention.self, layer is self.layers[-1]
            if is_last:
                key, value = _heads(states, rows, own.key, own.value)
                states = states[mentions.flatten()]
                [query] = _heads(states, torch.arange(states.shape[0]).view(-1, 2), own.query)
            else:
                query, key, value = _heads(states, rows, own.query, own.key, own.value)
            attended = (query @ key.transpose(2, 3) * HEAD_WIDTH**-0.5 + mask).softmax(-1) @ value
            attended = attended.transpose(1, 2).reshape(-1, own.value.out_features)
            states = layer.attention.output(attended if is_last else attended.index_select(0, slots), states)
            found.append(layer.output(layer.intermediate(states), states))
        return found[1:]


def _heads(states: Tensor, rows: Tensor, *projections: nn.Linear) -> tuple[Tensor, ...]:
    """Each projection of the states by clause, head and place. One product gives them all."""
    weight, bias = (torch.cat([getattr(each, part) for each in projections]) for part in ("weight", "bias"))
    count = projections[0].out_features // HEAD_WIDTH
    joined = functional.linear(states, weight, bias).index_select(0, rows.flatten())
    return joined.view(*rows.shape, -1, HEAD_WIDTH).transpose(1, 2).split(count, 1)


def main() -> None:
    folder = start_run(__doc__)
    network, examples = Network(folder), pickle.loads((folder / "taught.pickle").read_bytes())
    train(network, examples, EPOCHS, 2e-4)
    train(network, examples, [LAST_EPOCH], 4e-5)
    torch.save(network.state_dict(), folder / "network.pt")


if __name__ == "__main__":
    main()
