"""How documents and queries are written for SQLite's FTS5, with the same words and keys as watches use.

The index holds neither case nor the places of unstemmed words, so for some queries it only narrows the
search. `is_exact` says whether the documents that it gives must still be tried.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain, product

from agents.core.stories import DocumentRow
from agents.core.watches import TITLE, Node
from agents.text.query.actors import entity_ids
from agents.text.query.fields import LABELS, DocumentFields, entity_key, label_key
from agents.text.query.matching import positive_leaves
from agents.text.query.words import Term, folded, sequences

COLUMNS = """title, body, title_keys, keys, tokenize = "ascii tokenchars '.,:=|'" """
RANK = "bm25(texts, 4, 1, 4, 1)"
MAX_DEPTH = 12  # FTS5's parser has a small stack
MAX_NEAR_GROUPS = 50
STEM_LETTERS = 4  # a word nearly always shares this many with its stem
# Marks a lemma, or the start of a word, that the stems in the text do not show, as "paid" hides "pay".
_HIDDEN = "hidden:"
_EVERY, _NONE = '"any:"', '"none:"'


def columns(row: DocumentRow) -> list[str]:
    """The stems of the title and of the text in order, and then the other keys of each."""
    text = DocumentFields(row.document, row.boilerplate)
    stems: tuple[list[str], list[str]] = [], []
    keys: tuple[set[str], set[str]] = set(), {"any:", *text.labels}
    words: tuple[set[str], set[str]] = set(), set()
    lemmas: tuple[set[str], set[str]] = set(), set()
    for (index, sentence), split in zip(text.sentences.items(), text.words, strict=True):
        if split:
            its_stems = list(map(text.stem, split))
            stems[index != TITLE].extend((*its_stems, "|"))  # a phrase must not run past it
            words[index != TITLE].update(split)
            lemmas[index != TITLE].update(set(map(text.stem, sentence.terms)).difference(its_stems))
    for id, mentions in text.actors.items():
        for mention in mentions:
            keys[mention.sentence != TITLE].add(entity_key(id))
    for part in (0, 1):
        keys[part].update(chain.from_iterable(_word_keys(word, text.stem) for word in words[part]))
        hidden = set(filter(str.isalnum, lemmas[part]))
        keys[part].update(hidden.difference(stems[part]), (_HIDDEN + lemma for lemma in hidden))
    return [" ".join(tokens) for tokens in (*stems, *map(sorted, keys))]


@lru_cache(100_000)
def _word_keys(word: str, stem: Callable[[str], str]) -> tuple[str, ...]:
    whole, start = f"={folded(word)}", folded(word)[:STEM_LETTERS]
    return (whole,) if stem(word).startswith(start) else (whole, _HIDDEN + start)


def expression(query: Node, languages: Iterable[str]) -> str:
    """Matches every document in these languages that the query does. Each language has its own stems."""
    grouped: dict[str, list[str]] = {}
    for lang in languages:
        grouped.setdefault(_bound(query, lang, True, 0), []).append(_quoted(label_key("lang", lang)))
    if len(grouped) < 2:
        return next(iter(grouped), _NONE)
    return " OR ".join(f"({' OR '.join(keys)}) AND {match}" for match, keys in grouped.items())


def _nearness(node: Node, lang: str) -> str:
    """Matches every document in which a NEAR holds, and few others. "" if the index cannot tell."""
    leaves = [list(positive_leaves(part)) for part in node.parts]
    if any(leaf.kind == "entity" for leaf in chain(*leaves)):
        return ""
    sides = [[run for leaf in side for run in sequences(leaf, lang)] for side in leaves]
    if not 0 < len(sides[0]) * len(sides[1]) <= MAX_NEAR_GROUPS:
        return ""
    gap = 2 * node.distance + 1  # each word between them may be a sentence, with a mark after it
    groups = (f"{{title body}}: NEAR({_stems(a)} {_stems(b)}, {gap})" for a, b in product(*sides))
    hidden = (_token(term, _HIDDEN) for run in chain(*sides) for term in run)
    return " OR ".join(dict.fromkeys(chain(groups, hidden)))


def _stems(run: tuple[Term, ...]) -> str:
    return " + ".join(map(_token, run))


def _token(term: Term, mark: str = "") -> str:
    """A word's stem. That of an exact form or a wildcard is known only by its first letters."""
    if term.key.startswith("="):
        return _quoted(mark + term.key[1:].rstrip("*")[:STEM_LETTERS]) + "*"
    return _quoted(mark + term.key)


def is_exact(node: Node, depth: int = 0) -> bool:
    if node.parts:
        return node.kind != "near" and depth < MAX_DEPTH and all(is_exact(p, depth + 1) for p in node.parts)
    return node.kind in ("entity", *LABELS) or all(map(_is_exact_run, sequences(node, "en")))


def _is_exact_run(run: tuple[Term, ...]) -> bool:
    return not any(term.pattern or (len(run) > 1 and term.key.startswith("=")) for term in run)


def _bound(node: Node, lang: str, upper: bool, depth: int) -> str:
    """Matches at least the documents that `node` does, or if not `upper`, at most those."""
    if node.parts and depth >= MAX_DEPTH:
        return _EVERY if upper else _NONE
    if node.kind == "not":
        return f"({_EVERY} NOT {_bound(node.parts[0], lang, not upper, depth + 1)})"
    if node.kind not in ("and", "or") and not upper and not is_exact(node):
        return _NONE
    if node.parts:
        parts = [_bound(part, lang, upper, depth + 1) for part in node.parts]
        if node.kind == "near" and (near := _nearness(node, lang)):
            parts.append(f"({near})")
        return f"({(' OR ' if node.kind == 'or' else ' AND ').join(parts)})"
    if node.kind in LABELS:
        return _quoted(label_key(node.kind, node.words[0]))
    if node.kind == "entity":
        choices = [_quoted(entity_key(id)) for id in entity_ids(node)]
    else:
        choices = [_run(run, lemmas=node.kind == "word") for run in sequences(node, lang)]
    return f"({'{title title_keys}: ' * node.title}({' OR '.join(choices) or _NONE}))"


def _run(run: tuple[Term, ...], lemmas: bool) -> str:
    keys = [term.key for term in run]
    if any(key.startswith("=") for key in keys):
        return " AND ".join(_quoted(key.rstrip("*")) + "*" * key.endswith("*") for key in keys)
    return ("" if lemmas and len(run) == 1 else "{title body}: ") + _quoted(" ".join(keys))


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
