"""A text's linguistic analysis as plain columns, so that the code that reads it needs no spaCy."""

from msgspec import Struct, field


class Span(Struct, frozen=True, array_like=True):
    """Tokens `start` up to but not including `end`."""

    start: int
    end: int
    label: str = ""


class Parsed(Struct, kw_only=True):
    """Each list from `words` to `deps` has one item a token. White space is never a token."""

    text: str
    lang: str
    words: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # character offsets into `text`
    lemmas: list[str] = field(default_factory=list)  # lower case; with no lemmatizer, the word or its stem
    stop: list[bool] = field(default_factory=list)
    pos: list[str] = field(default_factory=list)  # universal tags; "" where the language has no tagger
    tags: list[str] = field(default_factory=list)  # the language's own fine tags; "" likewise
    heads: list[int] = field(default_factory=list)  # a root is its own head; -1 in an unparsed sentence
    deps: list[str] = field(default_factory=list)  # "" in a sentence that was not parsed
    sentences: list[Span] = field(default_factory=list)
    entities: list[Span] = field(default_factory=list)  # in order, each in one sentence, with spaCy's labels

    def quote(self, span: Span) -> str:
        """The span's verbatim text."""
        last = span.end - 1
        return self.text[self.starts[span.start] : self.starts[last] + len(self.words[last])]

    def terms(self, span: Span) -> list[str]:
        """The span's lemmas, less stop words and punctuation."""
        tokens = zip(self.lemmas[span.start : span.end], self.stop[span.start : span.end], strict=True)
        return [lemma for lemma, stop in tokens if not stop and (lemma[0].isalnum() or lemma[-1].isalnum())]
