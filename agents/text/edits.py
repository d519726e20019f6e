"""A user's changes to the features: words and phrases added, removed, or merged into one."""

from collections.abc import Sequence

from msgspec import Struct, field

from agents.text.stems import token_stemmer
from agents.text.tokens import tokenize


class Edits(Struct, forbid_unknown_fields=True):
    """Each entry is a word or phrase as the user typed it, and stands for all its inflections."""

    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    merge: dict[str, str] = field(default_factory=dict)  # an entry, and the feature that it counts as


class Editor:
    """Applies `Edits` to a text's tokens."""

    def __init__(self, edits: Edits, lang: str) -> None:
        self._lang, self._stem = lang, token_stemmer(lang)
        targets = {entry: entry for entry in (*edits.add, *edits.merge.values())} | edits.merge
        names: dict[str, str | None] = {entry: "_".join(tokenize(to, lang)) for entry, to in targets.items()}
        names |= dict.fromkeys(edits.remove)
        # An entry may be a stem copied from the list of features, which a second stemming could change.
        self._replacements = {tuple(tokenize(entry, lang)): name for entry, name in names.items()}
        self._replacements |= {self.stems(entry): name for entry, name in names.items()}
        self._longest = max(map(len, self._replacements), default=0)
        self.features = frozenset(filter(None, self._replacements.values()))

    def stems(self, entry: str) -> tuple[str, ...]:
        """The sequence of stems that an entry matches."""
        return tuple(map(self._stem, tokenize(entry, self._lang)))

    def apply(self, tokens: Sequence[str]) -> Sequence[str]:
        """The words, with each entry replaced by its feature or dropped. The longest entry wins."""
        if not self._longest:
            return tokens
        stems, edited, at = tuple(map(self._stem, tokens)), [], 0
        while at < len(tokens):
            sizes = range(min(self._longest, len(tokens) - at), 0, -1)
            size = next((n for n in sizes if stems[at : at + n] in self._replacements), 1)
            if feature := self._replacements.get(stems[at : at + size], tokens[at]):
                edited.append(feature)
            at += size
        return edited
