"""Disputes: the claims of a story that its sources, or the people they quote, disagree on."""
