"""How documents and queries are written for SQLite's FTS5, with the same words and keys as watches use.

The index holds neither case nor the places of unstemmed words, so for some queries it only narrows the
search. `is_exact` says whether the documents that it gives must still be tried.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, product

from agents.core.stories import DocumentRow
from agents.core.watches import TITLE, Node
from agents.text.query.actors import entity_ids
from agents.text.query.fields import LABELS, DocumentFields, entity_key, label_key
from agents.text.query.matching import positive_leaves
from agents.text.query.words import Term, folded, sequences
from agents.text.stems import stemmer

COLUMNS = """title, body, title_keys, keys, tokenize = "ascii tokenchars '.,:=|'" """
RANK = "bm25(texts, 4, 1, 4, 1)"
MAX_DEPTH = 12  # FTS5's parser has a small stack
MAX_NEAR_GROUPS = 50
_EVERY, _NONE = '"any:"', '"none:"'


def columns(row: DocumentRow) -> list[str]:
    """The stems of the title and of the text in order, and then the other keys of each."""
    text = DocumentFields(row.document, row.boilerplate)
    stems: tuple[list[str], list[str]] = [], []
    keys: tuple[set[str], set[str]] = set(), {"any:", *text.labels}
    words: tuple[set[str], set[str]] = set(), set()
    lemmas: tuple[set[str], set[str]] = set(), set()
    for (index, sentence), split in zip(text.sentences.items(), text.words, strict=True):
        stems[index != TITLE].extend((*map(text.stem, split), "|"))  # a phrase must not run past it
        words[index != TITLE].update(split)
        lemmas[index != TITLE].update(sentence.terms if split else ())
    for id, mentions in text.actors.items():
        for mention in mentions:
            keys[mention.sentence != TITLE].add(entity_key(id))
    for part in (0, 1):
        keys[part].update(f"={folded(word)}" for word in words[part])
        keys[part].update(filter(str.isalnum, set(map(text.stem, lemmas[part])).difference(stems[part])))
    return [" ".join(tokens) for tokens in (*stems, *map(sorted, keys))]


def expression(query: Node, languages: Iterable[str]) -> str:
    """Matches every document in these languages that the query does. Each language has its own stems."""
    grouped: dict[str, list[str]] = {}
    for lang in languages:
        grouped.setdefault(_bound(query, lang, True, 0), []).append(_quoted(label_key("lang", lang)))
    if len(grouped) < 2:
        return next(iter(grouped), _NONE)
    return " OR ".join(f"({' OR '.join(keys)}) AND {match}" for match, keys in grouped.items())


def nearness(query: Node, languages: Iterable[str]) -> str:
    """Matches most documents in which a NEAR of the query holds, and few others. "" if it has none."""
    found = chain.from_iterable(_near_groups(query, lang) for lang in languages)
    return " OR ".join(dict.fromkeys(islice(found, MAX_NEAR_GROUPS)))


def _near_groups(node: Node, lang: str) -> Iterator[str]:
    if node.kind == "near":
        sides = (
            [_stems(run, lang) for leaf in positive_leaves(p) for run in sequences(leaf, lang)]
            for p in node.parts
        )
        yield from (f"{{title body}}: NEAR({a} {b}, {node.distance + 1})" for a, b in product(*sides))
    elif node.kind != "not":
        for part in node.parts:
            yield from _near_groups(part, lang)


def _stems(run: tuple[Term, ...], lang: str) -> str:
    """A stem may be shorter than the letters before a wildcard, so the last few of those are left off."""

    def stem(key: str) -> str:
        if key.endswith("*"):
            return _quoted(key[1:-1][: max(4, len(key) - 5)]) + "*"
        return _quoted(stemmer(lang)(key[1:]) if key.startswith("=") else key)

    return " + ".join(stem(term.key) for term in run)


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
        parts = (_bound(part, lang, upper, depth + 1) for part in node.parts)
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
