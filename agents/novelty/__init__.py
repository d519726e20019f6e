"""Finds what is new in each story and watch, and keeps its summary."""
