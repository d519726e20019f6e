"""Who does what to whom, read from the dependency tree."""

from bisect import bisect_left

from msgspec import Struct

from agents.parsed import Parsed, Span
from agents.polarization.english import FIRST_PERSON, QUANTIFIERS, WISHING
from agents.polarization.lexicon import Cue, cues, first_words
from agents.text.negation import negated_heads
from agents.text.positions import positions
from agents.text.speech import SPEECH_VERBS, quotation_marks

MAX_DEPTH = 40
# Steps that stay inside one party to an act: "Ruiz and Okafor", "Ruiz's office", "Ruiz, the mayor".
SAME_PARTY = frozenset(("conj", "appos", "compound", "poss", "amod", "nmod"))
_WITHHOLDING = frozenset(
    ("refuse", "decline", "fail", "stop", "cease", "withdraw", "withhold", "pull", "drop")
)
_DESCRIBING = frozenset(("amod", "acomp", "attr", "oprd", "advmod", "dobj", "appos", "xcomp", "ccomp"))
_COMPLETING = frozenset(("xcomp", "dobj", "acomp", "attr", "amod", "oprd"))
_NEW_CLAUSE = frozenset(("conj", "advcl", "parataxis", "dep"))
_NAMING = frozenset(
    ("call", "label", "brand", "describe", "dub", "deem", "consider", "portray", "view", "see")
)
_RECEIVING = frozenset(("draw", "earn", "face", "get", "receive", "win"))
_SELF = FIRST_PERSON | {"he", "she", "they", "it", "who", "which", "that"}
_SUBJECTS = frozenset(("nsubj", "nsubjpass"))
VERBS = ("VERB", "AUX")


class Frame(Struct, frozen=True, gc=False):
    """How one token acts on another, or speaks of it."""

    how: str  # "act", "effect" or "quality", as for cues; "other" if a third party acts; else "none"
    cue: int | None = None  # the token that decides it
    score: float = 0.0
    steps: int = 0  # from the cue to the target


class Path(Struct, frozen=True, gc=False):
    up: list[int]  # from the first token up to `top`, which is left out
    top: int  # the lowest common ancestor
    down: list[int]  # from the second token likewise
    inner: list[int]  # all but the two ends

    def reversed(self) -> "Path":
        return Path(self.down, self.top, self.up, self.inner)


_NO_CUE, _THIRD_PARTY = Frame("none"), Frame("other")


class Tree:
    """One document's parse, with its cues and negations found once."""

    NAME = "NAME"

    def __init__(self, parsed: Parsed) -> None:
        self.heads, self.deps, self.lemmas, self.pos = parsed.heads, parsed.deps, parsed.lemmas, parsed.pos
        self.subjects = {self.heads[i]: i for i in positions(self.deps, _SUBJECTS)}
        self.unnamed = [
            self.NAME if pos == "PROPN" else lemma for lemma, pos in zip(self.lemmas, self.pos, strict=True)
        ]
        self.quotation_marks = quotation_marks(parsed)
        self.negated = negated_heads(self.lemmas, self.heads)
        self.cues = self._cues(parsed.words)
        self._cue_tokens = list(self.cues)
        self.described = self._described()
        self._polarities: dict[int, float] = {}
        self._chains: dict[int, list[int]] = {}
        self._predicates: dict[int, int | None] = {}

    def cues_in(self, span: Span) -> list[int]:
        tokens = self._cue_tokens
        return tokens[bisect_left(tokens, span.start) : bisect_left(tokens, span.end)]

    def chain(self, token: int) -> list[int]:
        """The token and its ancestors, the root last."""
        if (chain := self._chains.get(token)) is None:
            chain, heads = self._chains.setdefault(token, [token]), self.heads
            while (head := heads[token]) != token and head >= 0 and len(chain) < MAX_DEPTH:
                chain.append(token := head)
        return chain

    def path(self, a: int, b: int) -> Path | None:
        up, down = self.chain(a), self.chain(b)
        for i, top in enumerate(up):
            if top in down:
                j = down.index(top)
                return Path(up[:i], top, down[:j], up[1 : i + 1 if j else i] + down[1:j])
        return None

    def one_party(self, path: Path) -> bool:
        """Whether the path only joins names in a list, or a name and its description."""
        return SAME_PARTY.issuperset(map(self.deps.__getitem__, path.up + path.down)) and not any(
            i in self.cues or self.pos[i] in VERBS for i in path.inner
        )

    def is_part(self, start: int, head: int) -> bool:
        """Whether a name stands for only some of a group, as in "several Greens" and "two Green senators"."""
        phrase = self.chain(head)[:2] if self.deps[head] in ("amod", "compound") else [head]
        for i in range(max(0, start - 4), start):
            if self.heads[i] in phrase and (self.deps[i] == "nummod" or self.lemmas[i] in QUANTIFIERS):
                return True
        return False

    def is_wished(self, token: int) -> bool:
        """Whether others only want it to act, as in "demanded that Ruiz resign" and "urged Ruiz to"."""
        verb = self.heads[token]
        if self.deps[token] == "nsubj" and self.deps[verb] == "ccomp":
            verb = self.heads[verb]
        elif self.deps[token] != "dobj":
            return False
        return verb < token and self.lemmas[verb] in WISHING

    def predicate(self, token: int) -> int | None:
        """The word whose agent the token is, in the active or the passive, or by possession."""
        if token not in self._predicates:
            self._predicates[token] = self._predicate(token)
        return self._predicates[token]

    def _predicate(self, token: int) -> int | None:
        heads, deps = self.heads, self.deps
        for part in self.chain(token):
            dep, head = deps[part], heads[part]
            if part != token and part in self.cues and self.cues[part].kind == "conflict":
                break  # what "Ruiz's rivals" do is not her doing
            if dep == "nsubj" or (dep == "poss" and head in self.cues and self.cues[head].role == "act"):
                return head
            if dep == "pobj":
                act = heads[head]
                if self.lemmas[act] in _RECEIVING:  # "drew criticism from Ruiz"
                    act = self.described.get(act, act)
                is_source = self.lemmas[head] in ("from", "by") and act in self.cues
                return act if deps[head] == "agent" or is_source else None
            if dep not in SAME_PARTY:
                break
        return None

    def frame(self, holder: int, target: int) -> Frame | None:
        """How `holder` acts on `target`, or None if the grammar does not let it."""
        chain, predicate = self.chain(target), self.predicate(holder)
        if holder in chain[1:]:  # "Ruiz, who attacked Okafor", "Ruiz, a critic of Okafor"
            below = chain[: chain.index(holder)]
            if self.deps[below[-1]] in ("relcl", "acl", "appos") and self.predicate(target) != below[-1]:
                return self._descend(below, holder)
        if predicate is None:
            return None
        if predicate in chain[1:]:
            if self.subjects.get(predicate) in chain and self.subjects[predicate] in self.chain(holder):
                return None
            return self._descend(chain[: chain.index(predicate) + 1], holder)
        if self._undergoes(target, predicate) and (cue := self.cues.get(predicate)) and cue.role != "quality":
            return Frame(cue.role, predicate, self.polarity(predicate), 1)
        return None

    def judgement(self, chain: list[int]) -> Frame:
        """What a speaker's words say of the first token in `chain`."""
        deps = self.deps
        for steps, token in enumerate(chain[:4]):
            cue = self.cues.get(token)
            if steps and cue and cue.role == "quality":
                return Frame("quality", token, self.polarity(token), steps)
            if (word := self.described.get(token)) is not None and self.cues[word].role == "quality":
                return Frame("quality", word, self.polarity(word), steps)
            if deps[token] in ("pobj", "dobj") and self.lemmas[self.heads[token]] not in _NAMING:
                break
            if self.pos[token] in VERBS:
                break
        return _NO_CUE

    def polarity(self, cue: int) -> float:
        """A cue's polarity after negation: not to back is mildly hostile, and not to attack is neutral."""
        if (value := self._polarities.get(cue)) is None:
            value = self.cues[cue].polarity
            if self.is_negated(cue):
                value = -0.7 * value if value > 0 else 0.0
            self._polarities[cue] = value
        return value

    def is_negated(self, token: int) -> bool:
        """Also "refused to back", "withdrew her support" and "is not a good mayor"."""
        if token in self.negated:
            return True
        for word in self.chain(token)[:2]:
            head = self.heads[word]
            if self.deps[word] not in _COMPLETING:
                break
            if (self.lemmas[head] in _WITHHOLDING) != (head in self.negated):
                return True
            if self.deps[word] != "amod":
                break
        return False

    def _descend(self, chain: list[int], holder: int) -> Frame:
        """Walk from the holder's predicate, the last in `chain`, down to the target."""
        deps, found, speaking = self.deps, _NO_CUE, False
        for steps in range(len(chain) - 1, 0, -1):
            token, child = chain[steps], chain[steps - 1]
            subject = self.subjects.get(token)
            anothers = (
                subject is not None
                and deps[subject] == "nsubj"
                and subject not in self.chain(holder)
                and self.lemmas[subject] not in _SELF
            )
            if anothers or (subject == child and speaking):
                if found.cue is not None:
                    return found
                if speaking and (judged := self.judgement(chain)).cue is not None:
                    return judged
                return _NO_CUE if subject == child else _THIRD_PARTY
            if deps[child] in _NEW_CLAUSE and self.pos[child] in VERBS and self.pos[token] in VERBS:
                found = _NO_CUE
                continue
            speaking = speaking or self.lemmas[token] in SPEECH_VERBS or self.lemmas[token] in _NAMING
            if found.cue is None:
                word = token if token in self.cues else self.described.get(token)
                governs = word == token or (word not in chain and deps[child] == "prep")
                if word is not None and governs and (role := self.cues[word].role) != "quality":
                    found = Frame(role, word, self.polarity(word), steps)
        return self.judgement(chain) if found.cue is None and speaking else found

    def _undergoes(self, target: int, predicate: int) -> bool:
        """As in "Okafor, attacked by Ruiz" and "Okafor drew criticism from Ruiz"."""
        described = self.heads[predicate]
        parties = (i for i in self.chain(target) if i == described or self.deps[i] not in SAME_PARTY)
        party = next(parties, target)
        if self.deps[predicate] in ("acl", "relcl"):
            return party == described
        subject = self.subjects.get(predicate)
        governors = self.chain(predicate)[1:4]
        return subject is None and any(self.subjects.get(verb) == party for verb in governors)

    def _cues(self, words: list[str]) -> dict[int, Cue]:
        lexicon, found = cues(), {}
        for i in positions(self.lemmas, first_words()):
            lemma, following = self.lemmas[i], words[i + 1] if i + 1 < len(words) else ""
            ambiguous = lemma in ("back", "like", "fire", "fine") and self.pos[i] != "VERB"
            alone = None if ambiguous or self.pos[i] == "PROPN" else lexicon.get(lemma)
            if cue := lexicon.get(f"{lemma}_{following}", alone):
                found[i] = cue
        return found

    def _described(self) -> dict[int, int]:
        """For each word, a cue that describes or completes it."""
        described = {}
        for i in reversed(self.cues):
            head = self.heads[i]
            if self.deps[i] == "amod" and self.deps[head] in ("attr", "oprd"):  # "is a weak leader"
                described[self.heads[head]] = i
            elif self.deps[i] in _DESCRIBING:
                described[head] = i
            elif head >= 0 and self.lemmas[head] == "as":
                described[self.heads[head]] = i
        return described
