"""Takes sentences that a user calls irrelevant out of a summary, and puts them back if that is undone."""

from agents.core.identity import DocRef
from agents.novelty.summary import is_stale
from agents.novelty.tables import Judgement, Moved, NoveltyState, Update


def withdraw(judgement: Judgement, state: NoveltyState, document: DocRef, texts: set[str]) -> Update:
    """They also stop overruling other sentences."""
    if judgement.lead and judgement.lead.text in texts:
        judgement.withdrawn.append(("lead", judgement.lead))
        judgement.lead = None
    revisions, lines = (
        [x for x in held if x.document == document and x.text in texts]
        for held in (state.revisions, state.summary)
    )
    state.revisions = [line for line in state.revisions if line not in revisions]
    state.summary = [line for line in state.summary if line not in lines]
    judgement.withdrawn += [("revisions", line) for line in revisions]
    judgement.withdrawn += [("summary", line) for line in lines]
    return Update(
        time=state.latest, removed=[Moved(x.text, x.document, "marked not relevant") for x in lines]
    )


def put_back(judgement: Judgement, state: NoveltyState, texts: set[str], size: int) -> Update:
    """A line stays out if later news has overtaken it, or has filled the summary."""
    update = Update(time=state.latest)
    for place, line in (each for each in judgement.withdrawn if each[1].text in texts):
        if place == "lead":
            judgement.lead = line
        elif is_stale(line, [*state.summary, *state.revisions]):
            continue
        elif place == "revisions":
            state.revisions.append(line)
        elif len(state.summary) < size and all(line.text != other.text for other in state.summary):
            state.summary.append(line)
            update.added.append(Moved(line.text, line.document, "mark taken back"))
    judgement.withdrawn = [each for each in judgement.withdrawn if each[1].text not in texts]
    return update
