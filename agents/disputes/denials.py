"""Reads from an English sentence's parse who denies what."""

import re
from collections import defaultdict
from collections.abc import Container

from agents.disputes.records import Denial
from agents.parsed import Parsed, Span
from agents.text.attribution import speaker_in
from agents.text.speech import FILLER, SPEECH_VERBS
from agents.text.statements import FINITE, PRONOUNS
from agents.text.stems import stemmer
from agents.text.words import word_set

_DENYING = word_set("deny dispute refute")  # these take a clause
_REJECTING = _DENYING | word_set(
    "reject dismiss contradict rebut contest push"
)  # these take "the claim that"
_CLAIMS = word_set(
    "report claim allegation accusation assertion suggestion notion idea rumor rumour account contention "
    "speculation characterization story"
)
_PROPOSALS = word_set("idea suggestion notion")  # without a clause, these are seldom claims of fact
_PARTS = word_set("involvement responsibility role")
_DENIABLE = _PARTS | word_set("it this that charge wrongdoing")
_AFTERTHOUGHTS = word_set("which but though although something claim allegation accusation charge")
_NO_DENIER = word_set("few nobody one you we who which that court judge")
_FALSE = word_set("false untrue baseless unfounded inaccurate fabricated fabrication lie true accurate")
_EVIDENCE = word_set("evidence proof truth sign indication")
_NOT = word_set("not n't n’t never")
_SAYING = (SPEECH_VERBS | word_set("testify maintain")) - word_set("ask think believe warn")
CUES = _REJECTING | _FALSE | _NOT | {"no", "nobody"}
# To negate one of these is to hold back, not to deny: "did not say", "does not know".
_WITHHOLDING = word_set(
    "say know comment respond answer reply specify elaborate identify name disclose confirm provide mention "
    "want think believe care recall remember understand expect plan intend go need mean matter like seem "
    "agree support appear rule offer address explain detail clear sure available able"
)
_HEDGES = word_set("yet immediately only just if whether unless until even necessarily always")
_SOMEONE = word_set("him her them")  # the model would take these for whomever the other sentence names
_SELF = word_set("he she it they i we")
# In "we did not fire, a police spokesman said", those who did not fire are the police.
_SPOKESPERSON = re.compile(r"^(?:an? )?spokes\w+ for |^an? (?=.* spokes)| spokes\w+.*", re.IGNORECASE)
_ASIDES = word_set("advcl conj cc parataxis punct mark")
MAX_SPEAKER, MIN_CLAIM = 8, 7  # tokens


def stems(terms: list[str]) -> list[str]:
    return list(dict.fromkeys(map(stemmer("en"), [term for term in terms if term not in FILLER])))


class Reader:
    """One parsed sentence."""

    def __init__(self, text: Parsed, index: int) -> None:
        self._text, self._index, self._span = text, index, text.sentences[index]
        self._tokens = range(self._span.start, self._span.end)
        self._children = defaultdict(list)
        for i in self._tokens:
            if text.heads[i] != i:
                self._children[text.heads[i]].append(i)

    def denial(self) -> Denial | None:
        lemmas = self._text.lemmas
        for cues, read in (_REJECTING, self._rejection), (_FALSE, self._falsehood), (CUES, self._negation):
            for i in self._tokens:
                if lemmas[i] in cues and (found := read(i)):
                    return found
        return None

    def _rejection(self, verb: int) -> Denial | None:
        """Reads "X denied that …", "X denied taking …", "X rejected the claim that …" and "X denied it"."""
        text, lemmas = self._text, self._text.lemmas
        helpers = {text.tags[i] for i in self._under(verb, "aux")}
        subject = self._subject(verb)
        if text.pos[verb] != "VERB" or subject is None or helpers & {"MD", "TO"} or self._under(verb, "neg"):
            return None
        if text.tags[verb] == "VB" or self._under(verb, "auxpass") or lemmas[subject] in _NO_DENIER:
            return None
        plain = lemmas[verb] in _DENYING
        noun = self._pushed_back(verb) if lemmas[verb] == "push" else self._first(verb, "dobj")
        clause = next((i for i in self._under(verb, "ccomp", "xcomp") if i > verb and plain), None)
        if plain and clause is None and (noun is None or noun < verb):  # "…, a charge that X denies"
            start = self._afterthought(verb)
            if start is None:
                return None
        elif clause is not None:
            start = None
        elif noun is None or not (lemmas[noun] in _CLAIMS or (plain and lemmas[noun] in _DENIABLE)):
            return None
        else:
            clause = noun if lemmas[noun] in _PARTS and self._under(noun, "prep") else self._content(noun)
            if clause is None and lemmas[noun] in _PROPOSALS:
                return None
            start = self._afterthought(verb) if clause is None else None
        if start is None and not self._is_main(verb):
            return None
        speaker = self._name(subject)
        if lemmas[verb] == "contradict" and text.deps[verb] == "ccomp" and text.pos[subject] == "NOUN":
            speaker = speaker_in(text.quote(self._span))  # "Reyes said the survey contradicts the claim"
        if "Judge" in (speaker or "").split():  # a ruling decides a dispute, and is no side of one
            return None
        found = (clause is not None and self._clause(clause, speaker)) or Denial(sentence=self._index)
        if clause is None and noun is not None and lemmas[noun] in _CLAIMS | {"charge"}:
            named = (i for i in self._under(noun, "prep") if lemmas[i] == "of")  # "a charge of theft"
            found.terms = stems(
                [t for i in named for j in self._subtree(i) for t in text.terms(Span(j, j + 1))]
            )
        owner = None if noun is None else self._first(noun, "poss")
        found.speaker, found.explicit = speaker, True
        found.claimant = None if owner is None else self._name(owner) and text.words[owner]
        found.start = 0 if start is None else text.starts[start] - text.starts[self._span.start]
        return found

    def _pushed_back(self, verb: int) -> int | None:
        """The noun in "pushed back on the claim"."""
        if self._text.lemmas[verb + 1 : verb + 3] in (["back", "on"], ["back", "against"]):
            return self._first(verb + 2, "pobj")
        return None

    def _afterthought(self, verb: int) -> int | None:
        """Where a denial starts that follows its claim in one sentence, as "…, which X denies" does."""
        lemmas, first = self._text.lemmas, self._span.start + MIN_CLAIM
        for i in range(verb - 1, max(first, verb - MAX_SPEAKER - 4), -1):
            named = lemmas[i] in ("a", "an") and lemmas[i + 1] in _CLAIMS | {"charge"}
            if lemmas[i - 1] in (",", "-", "--", "—", "–") and (named or lemmas[i] in _AFTERTHOUGHTS):
                return i
        return None

    def _falsehood(self, word: int) -> Denial | None:
        """Reads "X called the report false" and "reports that … are untrue, X said"."""
        text, head = self._text, self._text.heads[word]
        negated = bool(self._under(head, "neg") or self._under(word, "neg"))
        if text.deps[word] in ("amod", "pobj") and text.lemmas[head] == "as":  # "dismissed it as baseless"
            head = text.heads[head]
        elif text.deps[word] not in ("acomp", "oprd", "ccomp", "attr") or text.pos[word] == "VERB":
            return None
        if negated != (text.lemmas[word] in ("true", "accurate")) or any(
            text.lemmas[i] in _HEDGES for i in self._under(head, "mark", "advmod")
        ):
            return None
        nouns = (*self._under(word, "nsubj"), *self._under(head, "dobj", "nsubj"))
        noun = next((i for i in nouns if text.lemmas[i] in _CLAIMS | {"that", "this", "it"}), None)
        if noun is None:
            return None
        caller = self._subject(head) if text.lemmas[head] != "be" else None
        speaker = speaker_in(text.quote(self._span)) if caller is None else self._name(caller)
        content = self._content(noun)
        if not speaker and content is None:
            return None
        found = Denial(sentence=self._index) if content is None else self._clause(content, speaker)
        if found:
            found.speaker, found.explicit = speaker, True
        return found

    def _negation(self, word: int) -> Denial | None:
        """Reads "X said it did not …", "there is no evidence that …" and a plain "the dam did not burst"."""
        text, verb = self._text, self._text.heads[word]
        lemmas, noun = text.lemmas, None
        if lemmas[word] == "no" and text.deps[word] == "det":
            noun, verb = verb, text.heads[verb]
            if text.deps[noun] not in ("attr", "dobj", "nsubj", "nsubjpass"):
                return None
        elif (lemmas[word] not in _NOT or text.deps[word] != "neg") and not self._is_nobody(word):
            return None
        above = text.heads[verb]
        reported = text.deps[verb] == "ccomp" and lemmas[above] in _SAYING
        # The speech verb is the main one, or follows it as in "denied the report, saying that …".
        main = text.heads[above] if text.tags[above] == "VBG" else above
        if text.heads[main] != main or not (above == verb or reported):
            return None
        own = [verb, *self._under(verb, "acomp", "advmod", "mark")]
        helpers = self._under(verb, "aux", "auxpass")
        if any(lemmas[i] in _WITHHOLDING | _HEDGES for i in own) or any(
            text.tags[i] == "MD" for i in helpers
        ):
            return None
        subject = self._subject(main) if above != verb else None
        speaker = speaker_in(text.quote(self._span)) if subject is None else self._name(subject)
        content = self._content(noun) if noun is not None and lemmas[noun] in _EVIDENCE else None
        if content is None and self._subject(verb) is None and not self._under(verb, "expl"):
            return None
        if found := self._clause(verb if content is None else content, speaker, without=word):
            finite = min([verb, *helpers])
            if text.tags[finite] not in FINITE:
                return None
            done = text.tags[finite] == "VBD" and content is None  # evidence may yet be found
            found.speaker, found.passing = speaker, not done and lemmas[word] != "never"
        return found

    def _is_nobody(self, word: int) -> bool:
        return self._text.lemmas[word] == "nobody" and self._text.deps[word].startswith("nsubj")

    def _clause(self, head: int, speaker: str | None, without: int | None = None) -> Denial | None:
        """The clause as an assertion, with the speaker in place of "he" or of a missing subject."""
        text = self._text
        tokens = [i for i in self._subtree(head) if i != without and text.lemmas[i] not in ("any", "ever")]
        tokens = [i for i in tokens if text.words[i] not in "\"“”'‘’"]
        if any(text.lemmas[i] in _NOT or text.lemmas[i] == "no" for i in tokens):
            return None
        if any(text.words[i] in _SOMEONE for i in self._under(head, "dobj")):
            return None
        words = {i: text.words[i] for i in tokens}
        for i in self._under(head, "aux"):
            if text.lemmas[i] == "do":  # the model reads "the port hire" better than "the port did hire"
                del words[i]
        if without is not None and text.lemmas[without] == "nobody":
            words[without] = "people"
        terms = [term for i in tokens for term in text.terms(Span(i, i + 1))]
        subject = self._first(head, "nsubj", "nsubjpass", "expl")
        if speaker and (subject is None or text.lemmas[subject] in _SELF):
            link = "" if subject is not None or text.tags[head] != "VBG" else " was"
            link = " had" if text.pos[head] == "NOUN" else "" if text.lemmas[head] in ("be", "have") else link
            actor = _SPOKESPERSON.sub("", speaker) or speaker
            words[-1 if subject is None else subject] = actor + link
            terms.append(actor.split()[-1].lower())
        elif subject is None or text.lemmas[subject] in _SELF | {"that", "this", "you"}:
            return None
        main = next(iter(self._under(head, "acomp", "attr")), head) if text.lemmas[head] == "be" else head
        denied = "".join(self._space(i, words) + word for i, word in sorted(words.items())).strip()
        verb = "" if text.stop[main] else stemmer("en")(text.lemmas[main])
        found = Denial(sentence=self._index, denied=f"{denied}.", terms=stems(terms), verb=verb)
        return found if len(found.terms) > 1 else None

    def _space(self, i: int, kept: Container[int]) -> str:
        """The space before a token, so that "strike-breakers" stays one word."""
        text = self._text
        joined = i > 0 and i - 1 in kept and text.starts[i - 1] + len(text.words[i - 1]) == text.starts[i]
        return "" if joined else " "

    def _content(self, noun: int) -> int | None:
        """The head of the clause in "the claim that …"."""
        text, clauses = self._text, self._under(noun, "acl", "relcl", "ccomp", "appos")
        clauses += [i for i in self._under(text.heads[noun], "ccomp") if i > noun]
        for i in clauses:
            if text.pos[i] != "NOUN" and self._under(i, "nsubj", "nsubjpass", "expl"):
                return i
            if inner := self._under(i, "ccomp"):  # "reports saying that …"
                return inner[0]
        return None

    def _is_main(self, verb: int) -> bool:
        text, head = self._text, self._text.heads[verb]
        if head == verb:
            return True
        reported = text.deps[verb] == "ccomp" and text.lemmas[head] in _SAYING
        return (reported or text.deps[verb] == "conj") and text.heads[head] == head

    def _subject(self, verb: int) -> int | None:
        own = self._under(verb, "nsubj", "nsubjpass")
        if not own and self._text.deps[verb] == "conj":
            own = self._under(self._text.heads[verb], "nsubj")
        return own[0] if own else None

    def _name(self, noun: int) -> str | None:
        text = self._text
        if text.lemmas[noun] in PRONOUNS | _SELF or text.pos[noun] == "PRON":
            return None
        start = min(i for i in self._subtree(noun) if text.deps[i] != "preconj")
        if text.lemmas[start + 1] in _CLAIMS and start + 2 <= noun:  # "a claim police deny" is misparsed
            start += 2
        owners = [i for i in self._under(noun, "prep") if text.lemmas[i] in ("of", "for")]
        end = max(self._subtree(owners[0])) if owners else noun
        if end - start >= MAX_SPEAKER:
            start, end = max(start, noun - MAX_SPEAKER + 1), noun
        return text.quote(Span(start, end + 1))

    def _first(self, head: int, *roles: str) -> int | None:
        return next(iter(self._under(head, *roles)), None)

    def _under(self, head: int, *roles: str) -> list[int]:
        return [i for i in self._children[head] if self._text.deps[i] in roles]

    def _subtree(self, head: int) -> list[int]:
        """A phrase without the clauses that are joined to its head."""
        deps, verbal = self._text.deps, self._text.pos[head] in ("VERB", "AUX")
        tokens = [i for i in self._children[head] if not (verbal and deps[i] in _ASIDES)]
        for i in tokens:
            tokens += self._children[i]
        return sorted([head, *tokens])
