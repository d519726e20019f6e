"""Measures how well a chain of articles hangs together, and builds chains and timelines."""
