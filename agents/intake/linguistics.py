"""From text to `Parsed`, in any language."""

import gc
import logging
import weakref
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from agents.intake import languages
from agents.intake.config import IntakeConfig
from agents.intake.given import place_entities
from agents.parsed import Parsed
from stream.errors import Unavailable

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

log = logging.getLogger(__name__)

# Cached words, chunks and analyses in all pipelines together, at under 1 kB each.
MAX_REMEMBERED = 400_000
MAX_PIPELINES = 64
# Parts of an unloaded pipeline refer to one another, but a full collection holds up alerts for a second.
RELOADS_PER_COLLECTION = 10


class Text(Struct, frozen=True):
    """A text to analyse."""

    text: str
    lang: str
    # Character offsets and labels that replace entity recognition.
    entities: tuple[tuple[int, int, str], ...] | None = None


class Pipeline(Protocol):
    @property
    def remembered(self) -> int: ...

    def parse(self, texts: Sequence[str], *, find_entities: bool) -> list[Parsed]: ...


class Linguist:
    """Analyses texts. A text's result depends neither on its batch nor on the texts before it."""

    def __init__(self, config: IntakeConfig) -> None:
        self._cache = config.cache
        self._enabled, self._own = languages.enabled(config), languages.own_pipelines(config)
        for code in sorted(self._enabled - self._own.keys()):
            languages.language(code).check_installed()
        self._pipelines: dict[str, Pipeline] = {}  # the least recently used first
        self._reloads = count(1)

    def parse(self, texts: Sequence[Text]) -> list[Parsed]:
        groups = defaultdict(list)
        for i, text in enumerate(texts):
            if text.text.strip():
                groups[text.lang, text.entities is None].append(i)
        results: dict[int, Parsed] = {}
        for (lang, find_entities), members in groups.items():
            parses = self._pipeline(lang).parse([texts[i].text for i in members], find_entities=find_entities)
            results.update(zip(members, parses, strict=True))
        for i, parsed in results.items():
            if given := texts[i].entities:
                place_entities(parsed, given)
        return [results.get(i) or Parsed(text=text.text, lang=text.lang) for i, text in enumerate(texts)]

    def _pipeline(self, lang: str) -> Pipeline:
        pipelines = self._pipelines
        # spaCy's vocabulary only grows, so the way to free it is to load the pipeline again.
        if sum(pipeline.remembered for pipeline in pipelines.values()) > MAX_REMEMBERED:
            del pipelines[max(pipelines, key=lambda code: pipelines[code].remembered)]
            if next(self._reloads) % RELOADS_PER_COLLECTION == 0:
                gc.collect()
        pipelines[lang] = pipelines.pop(lang) if lang in pipelines else self._load(lang)
        if len(pipelines) > MAX_PIPELINES:
            del pipelines[next(iter(pipelines))]
        return pipelines[lang]

    def _load(self, lang: str) -> Pipeline:
        from agents.intake.fast.graph import OtherArchitecture
        from agents.intake.fast.pipeline import FastPipeline
        from agents.intake.stock import StockPipeline

        language = languages.language(lang)
        if lang in self._own:
            nlp = _load_own(self._own[lang])
        else:
            nlp = language.load(self._cache) if lang in self._enabled else language.blank()
        pipeline: Pipeline
        try:
            pipeline = FastPipeline(nlp, language)
        except OtherArchitecture:
            log.warning(
                "The pipeline for %r has parts that newsloom cannot speed up, so stock spaCy runs it, "
                "about fifteen times slower. See docs/reference/intake.md.",
                lang,
            )
            pipeline = StockPipeline(nlp, language)
        if nlp.has_pipe("lemmatizer"):  # it refers to itself, and would keep the vocabulary in memory
            weakref.finalize(pipeline, vars(nlp.get_pipe("lemmatizer")).clear)
        return pipeline


def _load_own(name: str) -> "Nlp":
    import spacy

    try:
        return spacy.load(Path(name).expanduser() if name.startswith("~") else name)
    except (OSError, ImportError, ValueError) as error:
        raise Unavailable(f"Cannot load {name}, which NEWSLOOM_PIPELINES names: {error}") from error


def linguist(config: IntakeConfig) -> Linguist:
    """The process's shared `Linguist`, since loading one takes a second and a few hundred megabytes."""
    return _shared(IntakeConfig(cache=config.cache, languages=config.languages, pipelines=config.pipelines))


_shared = cache(Linguist)
