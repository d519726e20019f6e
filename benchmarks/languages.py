"""The cost of an article in each of five languages, beside that of its stock spaCy pipeline.

python -m benchmarks.languages ARTICLES.jsonl

The file has the same articles in each language, with `lang`. They go into one service, English first, so
every later article has its sentences compared across languages, which is the dearest case. Turkish has no
pipeline of its own, so it is measured against the multilingual one that finds its names.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from agents.intake.languages import WITH_MODELS, language
from agents.text.multilingual import multilingual_encoder
from benchmarks.common import cpu_seconds, read_rows
from newsloom.settings import load_settings
from newsloom.wiring import topology
from stream.codec import encode
from stream.embedded import EmbeddedEngine
from stream.topics import Input

WARM_UP = 3  # articles


def stock_pipeline(code: str, cache: Path) -> Callable[[list[str]], object]:
    """spaCy's own components. The words are split as intake splits them, since Japanese needs that."""
    from spacy.tokens import Doc

    rules = language(code)
    rules.unused = ()
    nlp = rules.load(cache)
    split = rules.splitter(nlp)

    def doc(text: str) -> Doc:
        return Doc(nlp.vocab, [word.text for chunk in text.split() for word in split(chunk)])

    return lambda texts: list(nlp.pipe(map(doc, texts), batch_size=4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--count", type=int, default=25, help="articles of each language")
    arguments = parser.parse_args()
    settings = replace(load_settings(), languages=tuple(WITH_MODELS))
    rows, engine = read_rows(arguments.articles), EmbeddedEngine(topology(settings))
    print("CPU milliseconds an article")
    for code in WITH_MODELS:
        own = [row for row in rows if row["lang"] == code][: WARM_UP + arguments.count]
        inputs, texts = [Input("articles", encode(row)) for row in own], [row["text"] for row in own]
        stock = stock_pipeline(code, settings.cache)
        stock(texts[:WARM_UP])
        engine.send(inputs[:WARM_UP])
        seconds = {
            "stock spaCy": cpu_seconds(partial(stock, texts[WARM_UP:])),
            "every analysis": cpu_seconds(partial(engine.send, inputs[WARM_UP:])),
        }
        if multilingual_encoder.cache_info().currsize:
            vectors = map(multilingual_encoder(settings.cache).vector, texts[WARM_UP:])
            seconds["of which the article's multilingual vector"] = cpu_seconds(partial(list, vectors))
        figures = (f"{name} {1000 * each / len(own[WARM_UP:]):.0f}" for name, each in seconds.items())
        print(f"  {code}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
