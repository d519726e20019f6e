"""Prunes the attitude network to the one that ships: `python -m training.attitude_student FOLDER`.

It reads what the earlier steps wrote to FOLDER. It prunes in rounds, and after each the pruned network
learns the whole one's answers and hidden states. It needs PyTorch and onnx.
"""

import pickle
import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.attitude_fitting import WIDTH, Example, batches, epoch, outcomes, start_run, train, wanted
from training.attitude_graph import attitude_graph
from training.attitude_network import EPOCHS, Network
from training.pruning import prune

MODEL_FILE = Path(__file__).parents[1] / "agents" / "text" / "attitudes.onnx"
# The measured time of a head and of 32 feed-forward units in each layer. The whole network takes 372.
COSTS = [(3, 1)] * 4 + [(2, 0.25)]
SHARES = EPOCHS[0] | {"deeds": 3, "unlabelled": 1, "extra": 0.7}
ROUNDS = [(170, 0.08), (125, 0.12), (96, 2.0)]  # the cost to prune to, and the epochs that follow
RATE, OBSERVED_BATCHES = 3e-4, 50
TEMPERATURE = 2  # which makes the odds of sure answers count too
TOKEN_WEIGHT = 0.5  # of the error in all tokens' states, beside that in the mentions'
TEACHER_SHARE, UNTAUGHT_SHARE, LAST_STATES_WEIGHT, LAST_RATE = 0.6, 0.4, 0.3, 2e-4


class Student(Network):
    states_weight = 1.0  # of the hidden states in the loss

    def answers(self, group: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """The logits, the last states of the mentions, and the states of all tokens a layer earlier."""
        with torch.autocast("cpu", torch.bfloat16):
            *_, tokens, mentions = self.states(*self.inputs(group))
            mentions = mentions.view(-1, 2, WIDTH)
            return outcomes(self.log_odds(mentions), group), mentions, tokens

    def remember(self, examples: list[Example]) -> None:
        """Notes the whole network's answers in the examples, which takes 20 kB for each."""
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            for group in batches(examples):
                logits, mentions, tokens = self.answers(group)
                each = tokens.bfloat16().split([len(e["tokens"]) for e in group])
                for example, *answers in zip(group, logits, mentions.bfloat16(), each, strict=True):
                    example["answers"] = answers

    def loss(self, group: list[Example]) -> Tensor:
        logits, mentions, tokens = self.answers(group)
        old_logits, old_mentions, old_tokens = zip(*(e["answers"] for e in group), strict=True)
        soft = (torch.stack(old_logits) / TEMPERATURE).softmax(1)
        known = [wanted(e) if e["set"] != "extra" else e["answers"][0].softmax(0) for e in group]
        soft_error = functional.kl_div((logits / TEMPERATURE).log_softmax(1), soft, reduction="batchmean")
        mention_error = functional.mse_loss(mentions.float(), torch.stack(old_mentions).float())
        token_error = functional.mse_loss(tokens.float(), torch.cat(old_tokens).float())
        return (
            TEMPERATURE**2 * soft_error
            + functional.cross_entropy(logits, torch.stack(known))
            + self.states_weight * (mention_error + TOKEN_WEIGHT * token_error)
        )

    def sensitivity(self, group: list[Example]) -> Tensor:
        """A random sum of the answers, whose squared gradient is on average the curvature of the loss."""
        logits, mentions, tokens = self.answers(group)
        logs = (logits / TEMPERATURE).log_softmax(1)
        scaled = (
            TEMPERATURE * logs * logs.detach().exp().sqrt(),
            mentions / WIDTH**0.5,
            tokens * (TOKEN_WEIGHT * len(group) / tokens.numel()) ** 0.5,
        )
        return torch.stack([(each * torch.randn_like(each)).sum().float() for each in scaled]).sum()


def learn_from_both(student: Student, examples: list[Example]) -> None:
    """Trains on a mix of the teacher's answers and the whole network's, which is better than either."""
    for example in examples:
        if "taught" in example:
            own, taught = example["answers"][0].log_softmax(0), (torch.tensor(example["taught"]) + 1e-9).log()
            example["answers"][0] = own.lerp(taught, TEACHER_SHARE)
    shown = [e for e in examples if e["set"] != "extra" or "taught" in e or random.random() < UNTAUGHT_SHARE]
    student.states_weight = LAST_STATES_WEIGHT
    shares = SHARES | {"extra": 1}
    train(student, shown, [shares], LAST_RATE)
    # It now gives "Ruiz attacked Voss" a negative tone towards Ruiz. Composed sentences correct that.
    few = {name: share / 8 for name, share in shares.items()}
    train(student, shown, [few | {"tones": 0.5}], LAST_RATE / 5)


def main() -> None:
    folder = start_run(__doc__)
    student = Student(folder)
    student.load_state_dict(torch.load(folder / "network.pt"))
    examples = pickle.loads((folder / "taught.pickle").read_bytes())
    student.remember(examples)
    for budget, epochs in ROUNDS:
        observed = epoch(examples, SHARES)[:OBSERVED_BATCHES]
        prune(student.layers, COSTS, map(student.sensitivity, observed), budget)
        train(student, examples, [{name: share * epochs for name, share in SHARES.items()}], RATE)
    learn_from_both(student, examples)
    MODEL_FILE.write_bytes(
        attitude_graph({name: each.numpy() for name, each in student.state_dict().items()})
    )


if __name__ == "__main__":
    main()
