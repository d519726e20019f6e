"""The language of standing queries."""
