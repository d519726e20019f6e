"""What the attitude model sees of two mentions in one sentence. It never sees who they are.

The model is linear, so features come in parts that can each be summed once and used for many pairs.
A feature is written `group:value`, except in the parts that are plain words.

Formatting those texts would take most of the time. So features are given in bundles, each a template and
its values, and a bundle is spelled out only when its weight is not yet known.
"""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

from agents.parsed import Parsed, Span
from agents.polarization.syntax import SAME_PARTY, VERBS, Frame, Path, Tree
from agents.text.mentions import Mention
from agents.text.name_words import COUNTRIES
from agents.text.speech import SPEECH_VERBS

NEAR = 5  # tokens
_PLACES = {
    name.replace(" ", "") for name in (*COUNTRIES, *COUNTRIES.values(), "US", "UK", "America", "Britain")
}

Bundle = tuple[Any, ...]  # a template, in which "|" separates features, and the values that fill it


def spelled_out(bundle: Bundle) -> list[str]:
    """A bundle's features.

    >>> spelled_out(("left:{}|place:at {}", "the", 2))
    ['left:the', 'place:at 2']
    """
    template: str = bundle[0]
    return template.replace("|", "\n").format(*bundle[1:]).split("\n")


class PairFeatures:
    """The features of the mentions in one sentence."""

    def __init__(self, parsed: Parsed, tree: Tree, sentence: Span) -> None:
        self._parsed, self._tree, self._start, self._end = parsed, tree, sentence.start, sentence.end
        self._written = parsed.words[self._start : self._end]
        marks = tree.quotation_marks
        self._quotation_marks = marks[bisect_left(marks, self._start) : bisect_left(marks, self._end)]
        self._cues = [(i, tree.cues[i].kind, tree.polarity(i) > 0) for i in tree.cues_in(sentence)]
        self._length = min((self._end - self._start) // 8, 6)

    def words(self) -> list[str]:
        return list(dict.fromkeys(self._tree.unnamed[self._start : self._end]))

    def path_words(self, path: Path) -> list[str]:
        words = self._tree.unnamed
        return [words[i] for i in path.inner]

    def mention(self, mention: Mention) -> list[Bundle]:
        """The features of one mention. The model has weights for it as a holder, and as a target."""
        tree, start, end, head = self._tree, mention.start, mention.end, mention.head
        deps, words, chain, written = tree.deps, tree.unnamed, tree.chain(head), self._parsed.words
        at, last = 0, len(chain) - 1
        while at < last and deps[chain[at]] in SAME_PARTY:
            at += 1
        at += at < last and deps[chain[at]] == "pobj"
        role, above = self._step(chain[at]), words[tree.heads[head]]
        shape = _shape("".join(written[start:end]), written[head], self._parsed.tags[head])
        again, quoted = self._written.count(written[head]) > 1, bisect_left(self._quotation_marks, start) % 2
        offset = min((start - self._start + 2) // 3, 6)
        found: list[Bundle] = [
            ("place:dep {0} {1}|place:role {2}|place:role {2} {0}", deps[head], above == tree.NAME, role),
            ("place:depth {}|place:at {}|place:again {}", min(len(chain), 7), offset, again),
            ("place:shape {} {} {}", shape, min(end - start, 3), words[start - 1] == "the"),
            ("place:verb {}|place:pos {}|place:quoted {}", self._step_to_verb(chain), tree.pos[head], quoted),
            ("left:{}", words[start - 1] if start > self._start else ""),
            ("right:{}", words[end] if end < self._end else ""),
            ("head:{}", above),
        ]
        if at < last:
            governor = chain[at + 1]
            acts = "does" if role in ("nsubj", "agent") else "undergoes"
            found += [
                ("{0}:{2}|frame:{1} {2}", acts, role, words[governor]),
                ("place:in {} {}", role, deps[governor]),
            ]
        if not self._cues:
            return found
        for steps, token in enumerate(chain[1:], 1):
            if cue := tree.cues.get(token):
                step, positive = self._step(chain[steps - 1]), tree.polarity(token) > 0
                found += [
                    ("place:under {0} {3}|place:under {1} {2} {3}", cue.kind, cue.role, positive, step),
                    ("place:under {} {} {}", positive, min(steps, 5), step == "nsubj"),
                ]
                break
        if score := tree.judgement(chain).score:
            found.append(("place:judged {}", score > 0))
        for i, kind, positive in self._cues:
            if start - NEAR <= i < end + NEAR:
                found.append(
                    ("place:near {0} {1}|place:near {0} {2} {3}", i < start, kind, positive, tree.pos[i])
                )
        return found

    def pair(self, a: Mention, b: Mention, path: Path) -> list[Bundle]:
        """The features of a pair that are the same in both directions."""
        tree, inner = self._tree, path.inner
        low, high = min(a.end, b.end), max(a.start, b.start)
        steps, names = min(len(path.up) + len(path.down), 10), self.path_words(path).count(tree.NAME)
        found: list[Bundle] = [
            ("bias:|size:path {}|size:sentence {}|size:names {}", steps, self._length, min(names, 3)),
            ("top:{}", tree.unnamed[path.top]),
        ]
        for i in inner:
            if i in tree.negated:
                found.append(("cue:negated",))
            if i in tree.described and (beside := tree.described[i]) not in inner:
                found.append(("cue:beside {} {}", tree.cues[beside].kind, tree.polarity(beside) > 0))
        for i, kind, positive in self._cues:
            found.append(("cue:{} {}", "between" if low <= i < high else i < low, kind))
            if i in inner:
                found.append(("cue:path {} {}", kind, positive))
        return found

    def directed(self, holder: Mention, target: Mention, path: Path, frame: Frame | None) -> list[Bundle]:
        """The features of one direction. `path` leads from the holder to the target."""
        tree, up, top, down, inner = self._tree, path.up, path.top, path.down, path.inner
        deps, cues = tree.deps, tree.cues
        first = holder.start < target.start
        low, high = (holder.end, target.start) if first else (target.end, holder.start)
        how = frame.how if frame else "no"
        sign = (frame.score > 0) - (frame.score < 0) if frame else 0
        rising, falling = self._step(up[-1]) if up else "", self._step(down[-1]) if down else ""
        acts, undergoes = tree.predicate(holder.head), tree.predicate(target.head)
        subjects = min(len(tree.subjects.keys() & inner), 3)
        climbed = [deps[i] for i in up if deps[i] not in SAME_PARTY]
        descended = [deps[i] for i in down if deps[i] not in SAME_PARTY]
        found: list[Bundle] = [
            ("rule:first {0}|rule:{1} {0}|rule:{1} {2}|size:subjects {3} {2}", first, how, sign, subjects),
            ("size:legs {} {}", min(len(up), 4), min(len(down), 6)),
            ("size:gap {} {}", first, min((high - low + 2) // 3, 8)),
            ("size:acts {} {} {} {}", acts is None, undergoes is None, acts == top, undergoes == top),
            ("size:ends {} {} {}", deps[holder.head], deps[target.head], first),
            ("shape:top {0} {1}|shape:rising {0}|shape:falling {1}", rising, falling),
            ("shape:up {}", " ".join(climbed)),
            ("shape:down {}", " ".join(descended)),
            ("turn:{} {}", tree.unnamed[top], falling),
            ("turn:{} {}", rising, tree.unnamed[top]),
        ]
        if frame and frame.cue is not None:
            found += [
                ("rule:kind {0} {2}|rule:pos {1} {2}", cues[frame.cue].kind, tree.pos[frame.cue], sign),
                ("rule:steps {} {} {}", how, sign, min(frame.steps, 5)),
                ("rule:word {} {}", tree.unnamed[frame.cue], sign),
            ]
        found += [("shape:via {}", dep) for dep in descended]
        found += [("shape:from {}", dep) for dep in climbed]
        if (aimed := next(filter(cues.__contains__, tree.chain(target.head)[1:]), None)) is not None:
            reach = acts in tree.chain(aimed), aimed in tree.chain(holder.head)
            found.append(("cue:aimed {} {} {}", tree.polarity(aimed) > 0, acts is None, reach))
        speaks = acts is not None and tree.lemmas[acts] in SPEECH_VERBS
        for i, _, positive in self._cues:
            found.append(("cue:{} {} {}", "between" if low <= i < high else i < low, first, positive))
            if speaks:
                found.append(("cue:said {} {}", cues[i].role, positive))
            if i in inner:
                leg, name = (down, "down") if i in down else (up, "up" if i in up else "top")
                step = rising if i == top else self._step(leg[leg.index(i) - 1])
                found.append(("cue:{0} {1} {2} {3}|cue:{0} {2} {4}", name, cues[i].role, positive, how, step))
        return found

    def _step(self, token: int) -> str:
        dep = self._tree.deps[token]
        return self._tree.lemmas[token] if dep == "prep" else dep

    def _step_to_verb(self, chain: list[int]) -> str:
        pos, heads = self._tree.pos, self._tree.heads
        for token in chain:
            if pos[heads[token]] in VERBS:
                return self._step(token)
        return ""


@lru_cache(maxsize=20_000)
def _shape(name: str, head: str, tag: str) -> str:
    if name.replace(".", "") in _PLACES:
        return "country"
    if head.isupper() or head.islower():
        return "upper" if head.isupper() else "lower"
    return "plural" if tag == "NNPS" else "word"
