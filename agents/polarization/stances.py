"""The noun phrases that entities support or oppose."""

from agents.parsed import Parsed, Span
from agents.polarization.syntax import Tree

MAX_MODIFIERS = 2
_ARGUMENTS = frozenset(("dobj", "pobj", "nsubj", "nsubjpass", "conj"))
# Nouns that name no topic unless a modifier says which: "the plan", but "the toll plan".
_VAGUE = frozenset(
    """
    account act action administration agency aide allegation amount answer anyone approach area argument attempt
    author behavior bid bill call campaign candidate case chance change charge claim colleague comment committee
    community company country course deal decision department effort end event everyone everything example
    fact family figure form government group guy handling head idea individual information interview issue job
    kind language lawmaker leader leadership letter level life line list lot man matter measure meeting member
    message moment move name nation news nothing notion number office official one order other part party people
    percent person piece place plan point policy position post president problem process program proposal
    question reason record remark report reporter request response result role rule series session side situation
    someone something sort source speech staff state statement step story suggestion system talk team term thing
    tweet type use version view way woman word work world
    """.split()
)
_TIMES = frozenset("day decade hour minute month morning night time today week weekend year".split())
_EMPTY_MODIFIERS = frozenset(
    """
    additional big certain current different early entire few final first former full further high key large last
    late little long main major many more most much multiple new next numerous old other own particular past
    possible potential previous prior proposed real recent same second senior several similar small so such top
    various very whole
    """.split()
)


def phrases(parsed: Parsed, tree: Tree, sentence: Span) -> list[int]:
    """The heads of the sentence's noun phrases that could be an attitude's target."""
    pos, deps = parsed.pos, parsed.deps
    return [
        i
        for i in range(sentence.start, sentence.end)
        if pos[i] == "NOUN" and deps[i] in _ARGUMENTS and i not in tree.cues
    ]


def wording(parsed: Parsed, tree: Tree, head: int) -> str:
    """The noun with the modifiers that say which; empty if that would name no topic."""
    start = head
    while start > 0 and head - start < MAX_MODIFIERS and _specifies(parsed, tree, start - 1, head):
        start -= 1
    if start > 0 and parsed.words[start - 1] == "-":
        start = start - 2 if start > 1 and start < head else min(start + 1, head)
    lemma = parsed.lemmas[head]
    if lemma in _TIMES or not lemma.isalpha() or (start == head and lemma in _VAGUE):
        return ""
    return " ".join(parsed.quote(Span(start, head + 1)).lower().split())[:80]


def _specifies(parsed: Parsed, tree: Tree, token: int, head: int) -> bool:
    cue = tree.cues.get(token)
    return (
        parsed.deps[token] in ("compound", "amod")
        and token < parsed.heads[token] <= head
        and parsed.pos[token] in ("NOUN", "ADJ", "PROPN")
        and parsed.lemmas[token] not in _EMPTY_MODIFIERS
        and not (cue and cue.role == "quality")
    )
