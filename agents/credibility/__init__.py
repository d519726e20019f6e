"""Measures how opinionated each source's writing is. That is style, not truth."""
