"""The cost of an article in each of five languages, beside that of its stock spaCy pipeline.

python -m benchmarks.languages ARTICLES.jsonl

The file has the same articles in each language, with `lang`. Turkish has no pipeline of its own, so it is
measured against the multilingual one that finds its names.
"""

import argparse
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--count", type=int, default=25, help="articles of each language")
    arguments = parser.parse_args()
    settings = replace(load_settings(), languages=tuple(WITH_MODELS))
    rows, mixed = read_rows(arguments.articles), EmbeddedEngine(topology(settings))
    print("CPU milliseconds an article: stock spaCy; every analysis, alone; and after the languages above")
    for code in WITH_MODELS:
        own = [row for row in rows if row["lang"] == code][: WARM_UP + arguments.count]
        inputs, texts = [Input("articles", encode(row)) for row in own], [row["text"] for row in own]
        nlp, alone = language(code).load(settings.cache), EmbeddedEngine(topology(settings))
        list(nlp.pipe(texts[:WARM_UP]))
        stock = cpu_seconds(partial(list, nlp.pipe(texts[WARM_UP:], batch_size=4)))
        seconds = [stock]
        for engine in (alone, mixed):
            engine.send(inputs[:WARM_UP])
            seconds.append(cpu_seconds(partial(engine.send, inputs[WARM_UP:])))
        loaded = "loaded" if multilingual_encoder.cache_info().currsize else "not loaded"
        figures = ", ".join(f"{1000 * each / len(own[WARM_UP:]):.0f}" for each in seconds)
        print(f"  {code}: {figures}; the multilingual model is {loaded}", flush=True)


if __name__ == "__main__":
    main()
