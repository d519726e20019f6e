"""The disputes agent: pairs each denial in a story with the sentences that assert what it denies."""

import re

from msgspec import structs

from agents.core import labels
from agents.core.agent import AnalysisAgent
from agents.core.conflicts import DENIAL_CONFLICTS, Conflict, Statement
from agents.core.events import DocumentAdded
from agents.core.identity import DAY
from agents.core.settings import CommonConfig
from agents.disputes.denials import stems
from agents.disputes.matching import MAX_CALLS, asserted_by, is_same_denial
from agents.disputes.records import FEATURES, SAID, Assertion, Denial, Said, StatedDenial
from agents.text.attribution import same_speaker
from agents.text.cascade import Cascade
from agents.text.conflicts import LEAD, ConflictLog, attributed, case_of, statement
from stream.agent import Context

MAX_ASSERTIONS, MAX_DENIALS = 40, 12  # of a story
REFERRED = 0.8  # the score of "Voss denied it", which no model judges
HEADLINE_TERMS = 2
_ADMITS = re.compile(
    r"\b(?:admits|(?<!was )(?<!were )(?<!been )admitted"
    r"|acknowledge[sd]|concede[sd]|confesse[sd]|pleaded guilty)\b"
)


class DisputesAgent(AnalysisAgent):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        super().__init__(context, config)
        self._said = self.table(SAID, redact=self._redact)
        self._conflicts = ConflictLog(self, DENIAL_CONFLICTS)

    def on_document(self, event: DocumentAdded) -> None:
        self._conflicts.follow(event)
        if event.duplicate_of:
            return
        said, ref = self._said.get(event.story.id) or Said(), event.document.ref
        assertions, denials = _read(event)
        cascade = Cascade(self.config.cache, vectors=0, verdicts=MAX_CALLS)
        for new in denials:
            self._place(event, new, said, assertions, cascade)
        leads = [assertion for i, assertion in assertions.items() if i < LEAD]
        for old in said.denials[::-1]:
            match = old.statement.document != ref and asserted_by(old.denial, leads, cascade)
            if match and not self._record(event, *match, old):
                said.denials.remove(old)
        said.assertions = [each for each in said.assertions if each.statement.document != ref] + leads
        said.denials = [each for each in said.denials if each.statement.document != ref] + denials
        self._save(event.story.id, said)

    def _place(
        self, event: DocumentAdded, new: StatedDenial, said: Said, own: dict[int, Assertion], cascade: Cascade
    ) -> None:
        """A denial repeats one in a known dispute, or answers an assertion of the story or of its article."""
        denial = new.denial
        repeated = {old.statement.text for old in said.denials if is_same_denial(denial, old.denial)}
        for known in self._conflicts.of(event.story.id):
            if known.case == "dispute" and _retracts(new, known, repeated):
                settled = structs.replace(known, claim=known.claim[:1], settled_by=new.statement)
                return self._conflicts.add(event, settled, important=False)
            if known.case == "dispute" and any(each.text in repeated for each in known.counterclaim):
                found = structs.replace(known, counterclaim=[*known.counterclaim, new.statement])
                return self._conflicts.add(event, found, important=_is_important(event, new))
        # An article seldom contradicts itself, unless it quotes someone.
        beside = [own[i] for i in own if i != denial.sentence and (denial.speaker or denial.explicit)]
        if match := asserted_by(denial, [*said.assertions, *beside], cascade):
            self._record(event, *match, new)
        elif claim := _claim_before(event, denial):
            self._record(event, claim, REFERRED, new)
        return None

    def _record(self, event: DocumentAdded, assertion: Assertion, score: float, denied: StatedDenial) -> bool:
        """Returns whether the denial still stands: it has been neither overtaken nor taken back."""
        claim, denial = attributed(assertion.statement), denied.statement
        later = claim.time > denial.time
        conceded = later and _concedes(claim, denial)
        for known in self._conflicts.of(event.story.id):
            if known.case == "dispute" and denial in known.counterclaim and conceded:
                self._conflicts.add(event, structs.replace(known, settled_by=claim), important=False)
                return False
        # "Has not resigned" may be overtaken at once, and "is closed" by "is not closed" after a day.
        overtaken = denied.denial.passing and (later or denial.time - claim.time > DAY)
        case = case_of(claim, denial, may_change=overtaken or conceded, cited=denied.denial.explicit)
        edited = claim.document == denial.document and not any(
            claim.text in s.text for _, s in event.content()
        )
        case = "correction" if edited else case
        if case == "dispute" or claim.document != denial.document or edited:
            first, second = (denial, claim) if later and case != "dispute" else (claim, denial)
            found = Conflict(case=case, claim=[first], counterclaim=[second], score=score)
            self._conflicts.add(event, found, important=_is_important(event, denied, assertion))
        return case == "dispute"

    def _redact(self, story: str, said: Said, what: labels.Removal) -> None:
        said.assertions = [x for x in said.assertions if not labels.covers(what, x.statement.document)]
        said.denials = [x for x in said.denials if not labels.covers(what, x.statement.document)]
        self._save(story, said)

    def _save(self, story: str, said: Said) -> None:
        if said.assertions or said.denials:
            self._said[story] = Said(said.assertions[-MAX_ASSERTIONS:], said.denials[-MAX_DENIALS:])
        else:
            self._said.discard(story)


def _read(event: DocumentAdded) -> tuple[dict[int, Assertion], list[StatedDenial]]:
    """An article's assertions, by their sentence, and its denials."""
    if not (features := FEATURES.of(event.document)):
        return {}, []
    content = dict(event.content())
    wanted = (i for i in features.assertions if i in content and (i < LEAD or features.denials))
    denials = []
    for denial in features.denials:
        if denial.sentence in content:
            said = statement(event, content[denial.sentence].text[denial.start :])
            denials.append(StatedDenial(structs.replace(said, speaker=denial.speaker), denial))
    return {i: _assertion(event, i) for i in wanted}, denials


def _assertion(event: DocumentAdded, index: int, end: int | None = None) -> Assertion:
    sentence = event.document.sentences[index]
    return Assertion(
        statement(event, sentence.text[:end].rstrip(" ,-–—")), stems(sentence.terms), index < LEAD
    )


def _claim_before(event: DocumentAdded, denial: Denial) -> Assertion | None:
    """The claim that a denial points back at."""
    if denial.start:
        return _assertion(event, denial.sentence, denial.start)
    return None if denial.refers_to is None else _assertion(event, denial.refers_to)


def _is_important(event: DocumentAdded, denied: StatedDenial, claim: Assertion | None = None) -> bool:
    """Either side opens its article, or the two are about what the headline is about."""
    if denied.denial.sentence < LEAD or (claim and claim.leads):
        return True
    title = event.document.title
    named = stems((denied.denial.speaker or "").lower().split()[-1:])
    terms = {*denied.denial.terms, *named, *(claim.terms if claim else ())}
    return title is not None and len(terms.intersection(stems(title.terms))) >= HEADLINE_TERMS


def _retracts(new: StatedDenial, known: Conflict, repeated: set[str]) -> bool:
    """Whether whoever made the claim now says what the other side did."""
    speaker, claim = new.statement.speaker, known.claim[0]
    same = speaker and claim.speaker and same_speaker(speaker, claim.speaker)
    agrees = any(each.text in repeated for each in known.counterclaim)
    return bool(same) and agrees and new.statement.time > claim.time


def _concedes(claim: Statement, denial: Statement) -> bool:
    if claim.speaker and denial.speaker and same_speaker(claim.speaker, denial.speaker):
        return True
    return bool(_ADMITS.search(claim.text))
