"""Stores and publishes alerts and rejected records."""
