"""Finds who supports or opposes which issue. The attitude models judge an issue as they would a name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.parsed import Parsed, Span
from agents.polarization import candidates
from agents.polarization.attitudes import judged
from agents.polarization.candidates import Candidate
from agents.polarization.issues import THINGS, Issue, is_named_issue, issues
from agents.polarization.records import OWN_MEASURE, Stance
from agents.polarization.speakers import Quotation
from agents.polarization.syntax import Tree
from agents.text.clauses import Clause, clause, quoted_by
from agents.text.mentions import DocumentEntities, Mention
from agents.text.words import word_set

MAX_ISSUES = 40  # mentions of them in one document
MAX_JUDGED = 3
LEAST_CHANCE = 0.45  # by the linear model; a pair under it is never judged
LEAST_STANCE = 0.45  # lower than for an edge, since the model learnt from names and is less sure of issues
MAX_PATH = 4  # words between a holder and an issue in the tree
ISSUE = -1  # in place of the index of an entity
WORDS_BEFORE, WORDS_AFTER = 2, 8  # that the model reads around a holder and an issue
_IMPOSING = word_set("enact enforce implement impose issue launch levy order reimpose slap")
_SUPPOSING = word_set("? could if may might should unless whether would")


class Claim(NamedTuple):
    """That the holder may have a stance on the phrase."""

    holder: int
    phrase: str
    candidate: Candidate


class StanceFinder:
    def __init__(
        self, parsed: Parsed, tree: Tree, linked: DocumentEntities, quotations: list[Quotation]
    ) -> None:
        self._parsed, self._tree, self._linked, self._quotations = parsed, tree, linked, quotations
        self._holders: defaultdict[int, list[Mention]] = defaultdict(list)
        named, found = set[int](), []
        for mention in linked.mentions:
            entity = linked.entities[mention.entity]
            if entity.type != "person" and is_named_issue(parsed, mention.head):
                found.append(Issue(Span(mention.start, mention.end), mention.head, entity.name, "anyone"))
            elif entity.type not in THINGS and (
                entity.type == "person" or not tree.is_part(mention.start, mention.head)
            ):
                self._holders[mention.sentence].append(mention)
            if entity.type != "place":  # "the Norland deal" is an issue, but "the Ruiz plan" says only whose
                named.update(range(mention.start, mention.end))
        unnamed = (i for i in issues(parsed) if named.isdisjoint(range(i.span.start, i.span.end)))
        self._issues = sorted([*found, *unnamed], key=lambda issue: issue.head)[:MAX_ISSUES]

    def owned(self) -> Iterator[Stance]:
        for issue in self._issues:
            for owner in self._holders[self._linked.sentence_of(issue.head)]:
                if self._owns(owner, issue) or self._imposes(owner, issue):
                    yield Stance(owner.entity, issue.phrase, OWN_MEASURE, owner.sentence)

    def claims(self, size: int = MAX_JUDGED) -> list[Claim]:
        """The likeliest, and one for each holder and phrase."""
        ranked = sorted(
            (c for issue in self._issues for c in self._claims(issue)), key=lambda c: -c.candidate.chance
        )
        best: dict[tuple[int, str], Claim] = {}
        for claim in ranked:
            if claim.candidate.chance >= LEAST_CHANCE:
                best.setdefault((claim.holder, claim.phrase), claim)
        return list(best.values())[:size]

    def clause(self, claim: Claim) -> Clause:
        """Words after an object are left out. They cost time, and "a ban against Ruiz" reads as hostile."""
        first, second, sentence, *_ = candidate = claim.candidate
        tree, whole = self._tree, self._parsed.sentences[sentence]
        goes_on = (
            second.entity != ISSUE
            or tree.deps[second.head].startswith("nsubj")
            or tree.judgement(tree.chain(second.head)).score
        )
        end = min(whole.end, second.end + (WORDS_AFTER if goes_on else 0))
        a, b = Span(first.start, first.end), Span(second.start, second.end)
        if candidate.is_quotation:
            return quoted_by(
                clause(self._parsed, Span(max(whole.start, b.start - WORDS_AFTER), end), None, b)
            )
        return clause(self._parsed, Span(max(whole.start, a.start - WORDS_BEFORE), end), a, b)

    def _claims(self, issue: Issue) -> Iterator[Claim]:
        tree, sentence = self._tree, self._linked.sentence_of(issue.head)
        target = Mention(ISSUE, issue.span.start, issue.span.end, issue.head, sentence)
        acting = [m for m in self._holders[sentence] if tree.predicate(m.head) is not None]
        for holder in candidates.without_bystanders(tree, acting, self._linked.entities) if acting else ():
            if (
                (frame := tree.frame(holder.head, issue.head))
                and frame.how != "other"
                and not self._is_imposed(issue)
                and self._is_direct(holder, issue)
            ):
                pair = sorted((holder, target), key=lambda mention: mention.start)
                for candidate in candidates.in_sentence(self._parsed, tree, pair):
                    yield Claim(holder.entity, issue.phrase, candidate)
        for start, end, speaker in self._quotations:
            if (
                start <= issue.head < end
                and speaker.sentence != sentence
                and tree.judgement(tree.chain(issue.head)).score
            ):
                yield Claim(speaker.entity, issue.phrase, Candidate(speaker, target, sentence))

    def _owns(self, owner: Mention, issue: Issue) -> bool:
        """As in "Ruiz's toll plan" and "the Green toll plan"."""
        tree, kind = self._tree, self._linked.entities[owner.entity].type
        if not issue.owners:
            return False
        is_owner = tree.deps[owner.head] == "poss" or (kind == "group" and tree.deps[owner.head] == "amod")
        return (
            is_owner
            and tree.heads[owner.head] == issue.head
            and (issue.owners == "anyone" or kind != "person")
        )

    def _is_imposed(self, issue: Issue) -> bool:
        """The models take "imposed tariffs" for hostility to tariffs, so they are not asked."""
        tree = self._tree
        return tree.deps[issue.head] == "dobj" and tree.lemmas[tree.heads[issue.head]] in _IMPOSING

    def _imposes(self, holder: Mention, issue: Issue) -> bool:
        tree, verb = self._tree, self._tree.heads[issue.head]
        if (
            not self._is_imposed(issue)
            or tree.deps[holder.head] != "nsubj"
            or tree.heads[holder.head] != verb
        ):
            return False
        sentence = self._parsed.sentences[holder.sentence]
        words = (*tree.lemmas[sentence.start : verb], tree.lemmas[sentence.end - 1])
        return not tree.is_negated(verb) and _SUPPOSING.isdisjoint(words)

    def _is_direct(self, holder: Mention, issue: Issue) -> bool:
        """It is not Ruiz who backs tolls if she notes "public support" or "Lind's push" for them."""
        tree, path = self._tree, self._tree.path(holder.head, issue.head)
        if not path or len(path.inner) > MAX_PATH:
            return False
        for noun in (i for i in path.down[1:] if tree.pos[i] == "NOUN"):
            before = range(max(0, noun - 4), noun)
            owners = [
                i
                for i in before
                if tree.heads[i] == noun and (tree.deps[i] == "poss" or tree.lemmas[i] == "public")
            ]
            if any(tree.pos[i] != "PRON" for i in owners):
                return False
        return True


def stance(claim: Claim, log_odds: Sequence[float]) -> Stance | None:
    """The stance, if it is a clear one, given the neural model's log odds."""
    found = judged(claim.candidate, log_odds)
    if found and found.target == ISSUE and abs(found.score) >= LEAST_STANCE:
        return Stance(claim.holder, claim.phrase, found.score, found.sentence)
    return None
