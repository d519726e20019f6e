"""Trains the attitude model's teacher: `python -m training.attitude_teacher FOLDER`. It needs PyTorch.

It reads what `training.attitude_examples` wrote to FOLDER, and writes there its chances for every example.
The first stage is saved, so a run with new labels of news starts from its weights.
"""

import pickle
import random
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from training.attitude_fitting import WIDTH, Example, PairReader, batches, padded, start_run, train

BASE, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
HEADS, FROZEN_LAYERS, MAX_PIECES = 6, 3, 4
SPELLINGS = {"smith": "Smith", "jones": "Jones", "miller": "Miller", "i": "I"}  # it reads capitals
FIRST_STAGE = [{"directed-sentiment": 1, "plover_relations": 1, "newsmtsc": 0.5, "patterns": 0.4}]
SECOND_STAGE = [
    {"directed-sentiment": 0.3, "plover_relations": 0.4, "newsmtsc": 0.15, "patterns": 0.1, "allsides": 1}
] * 2
TAUGHT = ("directed-sentiment", "allsides", "unlabelled")  # the sets whose labels are noisy or missing
UNLABELLED = 32_000  # how many of that set it labels


class Teacher(PairReader):
    """DeBERTa, which attends over only the distances that a clause has. That is several times faster."""

    def __init__(self) -> None:
        super().__init__()
        self.base = AutoModel.from_pretrained(BASE, revision=REVISION).requires_grad_(False)
        self.base.encoder.layer[FROZEN_LAYERS:].requires_grad_(True)
        self._tokenizer = AutoTokenizer.from_pretrained(BASE, revision=REVISION)
        self._pieces = cache(lambda word: self._tokenizer.encode(word, add_special_tokens=False)[:MAX_PIECES])
        self.eval()

    def read(self, group: list[Example]) -> Tensor:
        rows, places = zip(*map(self._encode, group), strict=True)
        states = self.states(padded(list(rows)))
        return states[torch.arange(len(group))[:, None], torch.tensor(places)]

    def states(self, tokens: Tensor) -> Tensor:
        (size, length), encoder = tokens.shape, self.base.encoder
        states: Tensor = self.base.embeddings(tokens)
        middle, steps = encoder.position_buckets, torch.arange(length)
        distances = encoder.get_rel_embedding()[None, middle - length + 1 : middle + length]
        apart = (steps[:, None] - steps + length - 1).expand(size, HEADS, -1, -1)
        mask = torch.where(tokens > 0, 0.0, -1e4)[:, None, None, :]
        for layer in encoder.layer:
            own = layer.attention.self
            query, key, value = (_heads(of(states)) for of in (own.query_proj, own.key_proj, own.value_proj))
            scores = query @ key.mT + (query @ _heads(own.key_proj(distances)).mT).gather(3, apart)
            scores += (key @ _heads(own.query_proj(distances)).mT).gather(3, apart.mT).mT
            attended = (scores * (3 * WIDTH // HEADS) ** -0.5 + mask).softmax(-1) @ value
            states = layer.attention.output(attended.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        return states

    def _encode(self, example: Example) -> tuple[list[int], tuple[int, int]]:
        pieces = [self._pieces(SPELLINGS.get(word, word)) for word in example["words"]]
        starts = list(accumulate(map(len, pieces), initial=1))
        tokens = [self._tokenizer.cls_token_id, *chain.from_iterable(pieces), self._tokenizer.sep_token_id]
        return tokens, (
            0 if example["first"] is None else starts[example["first"]],
            starts[example["second"]],
        )


def _heads(states: Tensor) -> Tensor:
    return states.unflatten(2, (HEADS, -1)).transpose(1, 2)


def first_stage(teacher: Teacher, folder: Path) -> list[Example]:
    public: list[Example] = pickle.loads((folder / "public.pickle").read_bytes())
    if (saved := folder / "teacher-1.pt").exists():
        teacher.load_state_dict(torch.load(saved))
    else:
        train(teacher, public, FIRST_STAGE, 1e-4)
        torch.save(teacher.state_dict(), saved)
    return public


def main() -> None:
    folder = start_run(__doc__)
    examples = first_stage(teacher := Teacher(), folder)
    examples += pickle.loads((folder / "news.pickle").read_bytes())
    train(teacher, examples, SECOND_STAGE, 8e-5)
    unlabelled = random.sample([e for e in examples if e["set"] == "unlabelled"], UNLABELLED)
    examples = [e for e in examples if e["set"] != "unlabelled"] + unlabelled
    extra_pairs = [e for e in examples if e["set"] == "extra" and e["first"] is not None]
    with torch.inference_mode():
        for group in batches([e for e in examples if e["set"] in TAUGHT] + extra_pairs):
            for example, chances in zip(group, teacher.logits(group).softmax(1).tolist(), strict=True):
                example["taught"] = chances
    (folder / "taught.pickle").write_bytes(pickle.dumps(examples))


if __name__ == "__main__":
    main()
