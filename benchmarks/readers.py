"""The cost of reading, validating and cleaning articles: python -m benchmarks.readers ARTICLES.jsonl.gz"""

import sys
import time

from agents.core.inputs import Post
from agents.intake.cleaning import clean
from agents.intake.validation import validate
from benchmarks.common import cpu_seconds
from newsloom.readers.inputs import read_inputs


def main(path: str) -> None:
    now, inputs = int(time.time()), list(read_inputs([path]))
    posts = [post for i in inputs for post in validate(i.topic, i.value, now) if isinstance(post, Post)]
    steps = {
        "read and check": lambda: list(read_inputs([path])),
        "validate": lambda: [validate(i.topic, i.value, now) for i in inputs],
        "clean": lambda: [clean(post) for post in posts],
    }
    print(f"{len(posts):,} articles of {sum(len(post.text) for post in posts) // len(posts):,} characters")
    for name, step in steps.items():
        print(f"{name:16}{cpu_seconds(step) / len(posts) * 1000:.2f} ms an article")


if __name__ == "__main__":
    main(sys.argv[1])
