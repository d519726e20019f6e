"""Finds the sentences that a story already has in another language."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from pathlib import Path

from agents.core.events import DocumentAdded
from agents.core.identity import DocRef
from agents.core.languages import language_for_reader
from agents.core.settings import CommonConfig
from agents.novelty.scoring import ScoredSentence
from agents.novelty.tables import Moved, NoveltyState, Passage
from agents.text.encoder import DIMENSIONS, SCALE, unpacked
from agents.text.multilingual import multilingual_encoder
from agents.text.sounds import anchors_in

MAX_OURS, MAX_THEIRS = 60, 150  # sentences that are encoded for one article
SAME = 0.75  # the least cosine of two sentences that say the same
SAME_IN_TRANSLATION = 0.55  # likewise, where the whole article is known to be a translation
EACH_ANCHOR, MAX_ANCHORS = 0.04, 2  # for shared names and numbers, since the model reads rare names poorly
NOVELTY = 0.05  # not 0, which would bar the sentence from a summary in its own language
SPELLED_OUT = 12  # numbers up to this may be a word in one language and digits in another


def mark_translated(
    event: DocumentAdded,
    sentences: list[ScoredSentence],
    passages: Iterable[tuple[DocRef, Passage]],
    state: NoveltyState,
    config: CommonConfig,
) -> list[Moved]:
    """Rescores them. `passages` are the story's, the latest first.

    A sentence in a language that the reader prefers frees its twin's place in the summary. Gives those twins.
    """
    lang = event.document.lang
    foreign = sorted(
        ((ref, passage) for ref, passage in passages if passage.lang != lang),
        key=lambda pair: pair[0] != event.translation_of,
    )
    said = ((text, passage.lang) for _, passage in foreign for text in passage.texts[:MAX_OURS] if text)
    # The summary's lines are compared however old they are.
    theirs = {line.text: line.lang for line in state.summary if line.lang != lang} | dict(
        islice(said, MAX_THEIRS)
    )
    ours = [scored for scored in sentences if scored.novelty][:MAX_OURS]
    if not (ours and theirs):
        return []
    texts, numbers = list(theirs), _numbers(" ".join(theirs))
    matrix = unpacked(b"".join(_vector(config.cache, text) for text in texts)).reshape(-1, DIMENSIONS)
    their_anchors = [set(anchors_in(text)) for text in texts]
    least, outdone = SAME_IN_TRANSLATION if event.translation else SAME, set[str]()
    for scored in ours:
        text = scored.claim.sentence.text
        cosines = matrix @ unpacked(_vector(config.cache, text)) / SCALE**2
        anchors = set(anchors_in(text))
        cosines += [EACH_ANCHOR * min(len(anchors & each), MAX_ANCHORS) for each in their_anchors]
        nearest, own = texts[int(cosines.argmax())], _numbers(text)
        # The model hardly tells one number from another.
        differs = _numbers(nearest) - own
        new_figure = any(differs or len(n) > 2 or int(n) > SPELLED_OUT for n in own - numbers)
        if cosines.max() >= least and not new_figure:
            scored.rescore(lambda novelty: min(novelty, NOVELTY))
            scored.comparison.change = None
            twins = [each for each, cosine in zip(texts, cosines, strict=True) if cosine >= SAME] or [nearest]
            scored.redundant = language_for_reader([*(theirs[each] for each in twins), lang], config) != lang
            outdone.update(() if scored.redundant else twins)
    gone = [line for line in state.summary if line.text in outdone]
    state.summary = [line for line in state.summary if line not in gone]
    return [Moved(line.text, line.document, "said in a preferred language") for line in gone]


def _numbers(text: str) -> set[str]:
    return set(filter(str.isdigit, anchors_in(text)))


@lru_cache(20_000)  # each new article of a story is compared with the same sentences
def _vector(cache_folder: Path, text: str) -> bytes:
    return multilingual_encoder(cache_folder).vector(text)
