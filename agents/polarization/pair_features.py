"""What the attitude model sees of two mentions in one sentence. It never sees who they are.

The model is linear, so features come in parts that can each be summed once and used for many pairs.
A feature is written `group:value`, except in the parts that are plain words.
"""

from agents.parsed import Parsed, Span
from agents.polarization.syntax import SAME_PARTY, VERBS, Frame, Path, Tree
from agents.text.mentions import Mention
from agents.text.name_words import COUNTRIES
from agents.text.speech import SPEECH_VERBS

NEAR = 5  # tokens
_PLACES = {
    name.replace(" ", "") for name in (*COUNTRIES, *COUNTRIES.values(), "US", "UK", "America", "Britain")
}


class PairFeatures:
    """The features of the mentions in one sentence."""

    def __init__(self, parsed: Parsed, tree: Tree, sentence: Span) -> None:
        self._parsed, self._tree, self._start, self._end = parsed, tree, sentence.start, sentence.end
        self._written = parsed.words[self._start : self._end]
        self._quotation_marks = [i for i, word in enumerate(self._written, self._start) if word in '"“”']
        self._cues = [
            (i, tree.cues[i].kind, tree.polarity(i) > 0)
            for i in range(self._start, self._end)
            if i in tree.cues
        ]

    def words(self) -> list[str]:
        return list(dict.fromkeys(self._tree.unnamed[self._start : self._end]))

    def path_words(self, path: Path) -> list[str]:
        return [self._tree.unnamed[i] for i in path.inner]

    def mention(self, mention: Mention) -> list[str]:
        """The features of one mention. The model has weights for it as a holder, and as a target."""
        tree, start, end, head = self._tree, mention.start, mention.end, mention.head
        deps, words, chain = tree.deps, tree.unnamed, tree.chain(head)
        at = next((n for n, i in enumerate(chain) if deps[i] not in SAME_PARTY), len(chain) - 1)
        at += deps[chain[at]] == "pobj" and at + 1 < len(chain)
        role = self._step(chain[at])
        found = [
            f"place:dep {deps[head]} {words[tree.heads[head]] == tree.NAME}",
            f"place:role {role}",
            f"place:role {role} {deps[head]}",
            f"place:depth {min(len(chain), 7)}",
            f"place:pos {tree.pos[head]}",
            f"place:at {min((start - self._start + 2) // 3, 6)}",
            f"place:shape {self._shape(mention)} {min(end - start, 3)} {words[start - 1] == 'the'}",
            f"left:{words[start - 1] if start > self._start else ''}",
            f"right:{words[end] if end < self._end else ''}",
            f"head:{words[tree.heads[head]]}",
            f"place:again {self._written.count(self._parsed.words[head]) > 1}",
            f"place:quoted {sum(i < start for i in self._quotation_marks) % 2}",
            f"place:verb {next((self._step(i) for i in chain if tree.pos[tree.heads[i]] in VERBS), '')}",
        ]
        if at + 1 < len(chain):
            governor = chain[at + 1]
            acts = "does" if role in ("nsubj", "agent") else "undergoes"
            found += [
                f"{acts}:{words[governor]}",
                f"frame:{role} {words[governor]}",
                f"place:in {role} {deps[governor]}",
            ]
        for steps, token in enumerate(chain[1:], 1):
            if cue := tree.cues.get(token):
                step, positive = self._step(chain[steps - 1]), tree.polarity(token) > 0
                found += [
                    f"place:under {cue.kind} {step}",
                    f"place:under {cue.role} {positive} {step}",
                    f"place:under {positive} {min(steps, 5)} {step == 'nsubj'}",
                ]
                break
        if score := tree.judgement(chain).score:
            found.append(f"place:judged {score > 0}")
        for i, kind, positive in self._cues:
            if start - NEAR <= i < end + NEAR:
                found += [
                    f"place:near {i < start} {kind}",
                    f"place:near {i < start} {positive} {tree.pos[i]}",
                ]
        return found

    def pair(self, a: Mention, b: Mention, path: Path) -> list[str]:
        """The features of a pair that are the same in both directions."""
        tree, low, high = self._tree, min(a.end, b.end), max(a.start, b.start)
        found = [
            "bias:",
            f"top:{tree.unnamed[path.top]}",
            f"size:path {min(len(path.up) + len(path.down), 10)}",
            f"size:sentence {min((self._end - self._start) // 8, 6)}",
            f"size:names {min(self.path_words(path).count(tree.NAME), 3)}",
        ]
        for i in path.inner:
            if i in tree.negated:
                found.append("cue:negated")
            if (beside := tree.described.get(i)) is not None and beside not in path.inner:
                found.append(f"cue:beside {tree.cues[beside].kind} {tree.polarity(beside) > 0}")
        for i, kind, positive in self._cues:
            found.append(f"cue:{'between' if low <= i < high else i < low} {kind}")
            if i in path.inner:
                found.append(f"cue:path {kind} {positive}")
        return found

    def directed(self, holder: Mention, target: Mention, path: Path, frame: Frame | None) -> list[str]:
        """The features of one direction. `path` leads from the holder to the target."""
        tree, (up, top, down, inner) = self._tree, path
        deps, cues = tree.deps, tree.cues
        first = holder.start < target.start
        low, high = (holder.end, target.start) if first else (target.end, holder.start)
        how = frame.how if frame else "no"
        sign = (frame.score > 0) - (frame.score < 0) if frame else 0
        rising, falling = self._step(up[-1]) if up else "", self._step(down[-1]) if down else ""
        acts, undergoes = tree.predicate(holder.head), tree.predicate(target.head)
        found = [
            f"rule:first {first}",
            f"rule:{how} {first}",
            f"rule:{how} {sign}",
            f"size:legs {min(len(up), 4)} {min(len(down), 6)}",
            f"size:gap {first} {min((high - low + 2) // 3, 8)}",
            f"size:subjects {min(len(tree.subjects.keys() & inner), 3)} {sign}",
            f"size:acts {acts is None} {undergoes is None} {acts == top} {undergoes == top}",
            f"size:ends {deps[holder.head]} {deps[target.head]} {first}",
            f"shape:top {rising} {falling}",
            f"shape:rising {rising}",
            f"shape:falling {falling}",
            f"shape:up {' '.join([deps[i] for i in up if deps[i] not in SAME_PARTY])}",
            f"shape:down {' '.join([deps[i] for i in down if deps[i] not in SAME_PARTY])}",
            f"turn:{tree.unnamed[top]} {falling}",
            f"turn:{rising} {tree.unnamed[top]}",
        ]
        if frame and frame.cue is not None:
            found += [
                f"rule:kind {cues[frame.cue].kind} {sign}",
                f"rule:steps {how} {sign} {min(frame.steps, 5)}",
                f"rule:word {tree.unnamed[frame.cue]} {sign}",
                f"rule:pos {tree.pos[frame.cue]} {sign}",
            ]
        found += [f"shape:via {deps[i]}" for i in down if deps[i] not in SAME_PARTY]
        found += [f"shape:from {deps[i]}" for i in up if deps[i] not in SAME_PARTY]
        if (aimed := next((i for i in tree.chain(target.head)[1:] if i in cues), None)) is not None:
            reach = acts in tree.chain(aimed), aimed in tree.chain(holder.head)
            found.append(f"cue:aimed {tree.polarity(aimed) > 0} {acts is None} {reach}")
        speaks = acts is not None and tree.lemmas[acts] in SPEECH_VERBS
        for i, _, positive in self._cues:
            found.append(f"cue:{'between' if low <= i < high else i < low} {first} {positive}")
            if speaks:
                found.append(f"cue:said {cues[i].role} {positive}")
            if i in inner:
                leg, name = (down, "down") if i in down else (up, "up" if i in up else "top")
                step = rising if i == top else self._step(leg[leg.index(i) - 1])
                found += [f"cue:{name} {cues[i].role} {positive} {how}", f"cue:{name} {positive} {step}"]
        return found

    def _step(self, token: int) -> str:
        dep = self._tree.deps[token]
        return self._tree.lemmas[token] if dep == "prep" else dep

    def _shape(self, mention: Mention) -> str:
        word = self._parsed.words[mention.head]
        if "".join(self._parsed.words[mention.start : mention.end]).replace(".", "") in _PLACES:
            return "country"
        if word.isupper() or word.islower():
            return "upper" if word.isupper() else "lower"
        return "plural" if self._parsed.tags[mention.head] == "NNPS" else "word"
