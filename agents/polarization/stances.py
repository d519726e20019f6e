"""The noun phrases that entities support or oppose."""

from collections.abc import Iterator

from agents.parsed import Parsed, Span
from agents.polarization.english import EMPTY_MODIFIERS, TIMES, VAGUE_NOUNS
from agents.polarization.records import Stance
from agents.polarization.syntax import Tree
from agents.text.mentions import DocumentEntities, Mention

MAX_MODIFIERS = 2
MAX_CHARACTERS = 80
_ARGUMENTS = frozenset(("dobj", "pobj", "nsubj", "nsubjpass", "conj"))
_HOLDERS = ("person", "group", "organization", "place", "")
_NAMED_TOPICS = ("law", "event", "product")
# To kill or to help something is an act in the world, not a stance on it.
_STANCE_KINDS = frozenset(
    ("criticise", "oppose", "dislike", "praise", "support", "seek", "end", "bad", "good")
)
_OWN_CAUSES = frozenset(
    ("agenda", "ban", "bill", "cut", "deal", "order", "plan", "policy", "proposal", "tariff", "tax")
)
OWN_CAUSE = 0.5
# The prepositions that lead from a cue to its object, as in "opposition to" and "attacked him over".
_ABOUT = frozenset(("about", "against", "for", "of", "over", "to"))


def stances(
    parsed: Parsed, tree: Tree, linked: DocumentEntities, mentions: list[Mention]
) -> Iterator[Stance]:
    """The stances that the mentions of one sentence take."""
    kinds = {mention.head: linked.entities[mention.entity].type for mention in mentions}
    for owner in mentions:  # "Ruiz's toll plan"
        cause = tree.heads[owner.head]
        owns = tree.deps[owner.head] == "poss" and tree.lemmas[cause] in _OWN_CAUSES
        if owns and kinds[owner.head] in _HOLDERS and (phrase := wording(parsed, tree, cause)):
            yield Stance(owner.entity, phrase, OWN_CAUSE, owner.sentence)
    holders = [m for m in mentions if kinds[m.head] in _HOLDERS and tree.predicate(m.head) is not None]
    span = parsed.sentences[mentions[0].sentence]
    tokens = range(span.start, span.end)
    if not holders or not any(cue.kind in _STANCE_KINDS for i in tokens if (cue := tree.cues.get(i))):
        return
    named = {m.head: linked.entities[m.entity].name for m in mentions if kinds[m.head] in _NAMED_TOPICS}
    for noun in tokens:
        if parsed.deps[noun] not in _ARGUMENTS or not (parsed.pos[noun] == "NOUN" or noun in named):
            continue
        for holder in holders:
            frame = tree.frame(holder.head, noun)
            if frame and frame.score and frame.cue is not None and _is_object(tree, noun, frame.cue):
                phrase = named.get(noun) or wording(parsed, tree, noun)
                if phrase:
                    yield Stance(holder.entity, phrase, round(frame.score, 2), holder.sentence)


def wording(parsed: Parsed, tree: Tree, head: int) -> str:
    """The noun with its modifiers, or "" if it is too vague to name a topic."""
    start = head
    while start > 0 and head - start < MAX_MODIFIERS and _specifies(parsed, tree, start - 1, head):
        start -= 1
    if start > 1 and parsed.words[start - 1] == "-":
        start -= 2
    lemma, cue = parsed.lemmas[head], tree.cues.get(head)
    vague = lemma in VAGUE_NOUNS or (cue is not None and cue.kind != "harm")
    has_noun_before = any(parsed.pos[i] == "NOUN" for i in range(start, head))
    if lemma in TIMES or not lemma.isalpha() or (vague and not has_noun_before):
        return ""
    phrase = " ".join(parsed.quote(Span(start, head + 1)).split())[:MAX_CHARACTERS]
    inside_sentence = start > 0 and parsed.words[start - 1].isalpha()
    keeps_case = phrase.split()[-1].islower() and (inside_sentence or parsed.pos[start] == "PROPN")
    return phrase if keeps_case else phrase.lower()


def _is_object(tree: Tree, noun: int, cue: int) -> bool:
    """Whether the cue is about the noun itself, not about something that the noun places or dates."""
    found, chain = tree.cues[cue], tree.chain(noun)
    if found.kind not in _STANCE_KINDS:
        return False
    if found.role == "quality":
        return tree.deps[noun] in ("nsubj", "dobj") and tree.heads[cue] != noun and cue != tree.heads[noun]
    if cue not in chain:
        return tree.deps[noun] == "nsubjpass" or tree.heads[cue] == noun
    between = chain[1 : chain.index(cue)]
    for token in between:
        if tree.deps[token] == "prep":
            leads_on = tree.lemmas[token] in _ABOUT
        else:  # "a plan for tolls" is about tolls, but to oppose "a ban on tolls" is not to oppose them
            is_frame = tree.lemmas[token] in VAGUE_NOUNS or tree.deps[noun] == "conj"
            leads_on = is_frame and tree.pos[token] == "NOUN" and token not in tree.cues
        if not leads_on:
            return False
    # "Thanked her for the vote" gives a reason, whereas "voted for the toll" gives a target.
    is_reason = bool(between) and tree.lemmas[between[-1]] in ("for", "of") and between[-1] != cue + 1
    return len(between) <= 3 and not (is_reason and tree.pos[cue] == "VERB")


def _specifies(parsed: Parsed, tree: Tree, token: int, head: int) -> bool:
    cue = tree.cues.get(token)
    return (
        parsed.deps[token] in ("compound", "amod")
        and token < parsed.heads[token] <= head
        and parsed.pos[token] in ("NOUN", "ADJ", "PROPN")
        and parsed.lemmas[token] not in EMPTY_MODIFIERS
        and not (cue and cue.role == "quality")
    )
