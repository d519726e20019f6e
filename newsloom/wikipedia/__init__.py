"""Fetches the Wikipedia page of each subject that is tweeted about, and sends it in as a reference."""

from newsloom.wikipedia.fetcher import fetch_references

__all__ = ["fetch_references"]
