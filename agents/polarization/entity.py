"""What the graph knows of one actor: its names, who uses them, its type and the company it keeps."""

from collections.abc import Iterable
from math import log

from msgspec import Struct, field

from agents.text.mentions import Named
from agents.text.names import initials_of, key_of
from agents.text.variants import MAX_CONTEXT, PEOPLES

MAX_FORMS = 8
MAX_VOICES = 3  # kept for each name, which is enough to tell a usual name from one publisher's
INDEPENDENT = 2  # publishers
VOTES = 8  # that a document has on the type
MANY = 20  # documents
USUAL_SHARE = 0.1  # a name in full is shown if it is used this often, compared with a shorter one
_UNSEEN = log(0.7)


class Entity(Struct, omit_defaults=True, gc=False):
    type: str
    time: int
    mentions: int = 0
    forms: dict[str, int] = field(default_factory=dict)  # the documents that call it by each name
    initials: str = ""
    given: bool = False  # the user gave its id
    relative: bool = False  # met only as kin of a namesake, so a bare surname is never this one
    typed: str = ""  # the name by which a correction called it
    short: dict[str, int] = field(default_factory=dict)  # documents that shorten its name, by the short key
    # For each key of `forms` and `short`, publishers that use it outside quotations.
    voices: dict[str, list[str]] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)  # the documents' votes
    context: dict[str, int] = field(default_factory=dict)  # for a person: documents, by `context_of`
    chosen_name: str = ""  # by a user
    chosen_type: str = ""

    @property
    def documents(self) -> int:
        return sum(self.forms.values())

    @property
    def name(self) -> str:
        """The name that most publishers use in their own voice, in full if that is usual."""
        if self.chosen_name:
            return self.chosen_name
        if self.typed and (" " in self.typed or self.type != "person"):  # the name that its corrections know
            alike = (form for form in self.forms if key_of(form) == key_of(self.typed))
            return max(alike, key=self.forms.__getitem__, default=self.typed)
        if len(self.forms) < 2:
            return next(iter(self.forms), self.typed)
        forms = list(self.forms)
        if self.type == "person":
            forms = [form for form in forms if " " in form] or forms
        # Release 0.1.0 kept no voices, so each of its documents counts as one.
        support = {f: min(INDEPENDENT, len(self.voices.get(f, range(self.forms[f])))) for f in forms}
        forms = [form for form in forms if support[form] == max(support.values())]
        most = max(self.forms[form] for form in forms)
        usual = [form for form in forms if self.forms[form] >= USUAL_SHARE * most]
        full = [f for f in usual if (f.endswith("s") if self.type in PEOPLES else " " in f)]
        return max(full or forms, key=self.forms.__getitem__)

    def count(self, named: Named, voice: str, context: list[str], change: int) -> None:
        """Add (1) or take back (-1) what one document says of it."""
        if not self.types and self.forms:
            self.types = {self.type: VOTES * self.documents}
        if change > 0:
            self.relative = named.relative and (self.relative or not self.mentions)
            self.given |= named.id is not None
            self.initials = self.initials or initials_of(named.name)
        self.mentions = max(0, self.mentions + change * named.mentions)
        self._use(self.forms, named.name, None if named.quoted else voice, change)
        for key in named.short:
            self._use(self.short, key, voice, change)
        # The recogniser is seldom wrong about a name with a title or of several words, but takes many a lone
        # word that it does not know for a surname.
        votes = VOTES**2 if " " in named.name or named.role else 1 if named.type == "person" else VOTES
        _add(self.types, named.type, change * votes, MAX_FORMS)
        self.choose_type()
        for word in context if named.type == "person" else ():
            _add(self.context, word, change, MAX_CONTEXT)

    def absorb(self, other: "Entity") -> None:
        """Take over another's counts, and its votes on the name and the type."""
        self.mentions, self.time = self.mentions + other.mentions, max(self.time, other.time)
        self.typed = self.typed or (other.typed and self.name)
        self.type = self.type or other.type
        self.chosen_name = self.chosen_name or other.chosen_name
        self.chosen_type = self.chosen_type or other.chosen_type
        self.types = self.types or {self.type: VOTES * self.documents}
        for mine, theirs in ((self.forms, other.forms), (self.short, other.short)):
            for key, documents in theirs.items():
                self.voices.pop(_add(mine, key, documents, MAX_FORMS), None)
                voices = dict.fromkeys((*self.voices.get(key, ()), *other.voices.get(key, ())))
                self.voices[key] = list(voices)[:MAX_VOICES]
        for kind, votes in other.types.items():
            _add(self.types, kind, votes, MAX_FORMS)
        self.choose_type()

    def has_key(self, key: str) -> bool:
        """Whether any document that is still counted calls it so."""
        return key in self.short or key in map(key_of, self.forms)

    def as_corrected(self) -> "Entity":
        """A copy with only what corrections have said of it."""
        return Entity(
            "", self.time, typed=self.typed, chosen_name=self.chosen_name, chosen_type=self.chosen_type
        )

    def fit(self, context: Iterable[str]) -> float:
        """The log of how much likelier a document's context is for this person than for a stranger."""
        documents, seen = self.documents + 1, self.context
        return sum([log(0.7 + 20 * seen[word] / documents) if word in seen else _UNSEEN for word in context])

    def choose_type(self) -> None:
        votes = self.types
        if len(votes) == 1 and self.type in votes and not self.chosen_type:
            return
        if len(votes) > 1 and MANY <= votes.get("person", 0) <= self.documents:
            # News gives a person a title or a full name at some time, which would have added more votes.
            votes = {**votes, "person": 0}
        self.type = self.chosen_type or max(votes, key=votes.__getitem__, default=self.type)

    def _use(self, counts: dict[str, int], key: str, voice: str | None, change: int) -> None:
        is_from_the_first_release = key in counts and key not in self.voices
        self.voices.pop(_add(counts, key, change, MAX_FORMS), None)
        if key not in counts or is_from_the_first_release:
            return
        voices = self.voices.setdefault(key, [])
        if change > 0 and voice and voice not in voices and len(voices) < MAX_VOICES:
            voices.append(voice)
        elif change < 0 and len(voices) > counts[key]:
            voices.remove(voice if voice in voices else voices[-1])


def _add(counts: dict[str, int], key: str, change: int, most: int) -> str:
    """Change a count. Returns the key that this removed, which is the rarest if there was no room, or ""."""
    if (count := counts.get(key, 0) + change) <= 0:
        return key if counts.pop(key, None) else ""
    removed = ""
    if len(counts) >= most and key not in counts:
        del counts[removed := min(counts, key=counts.__getitem__)]
    counts[key] = count
    return removed
