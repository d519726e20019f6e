"""The news that `newsloom demo` plays. All of it is fictional: the people, places, outlets and events."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("news.jsonl")
