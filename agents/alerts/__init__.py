"""Stores and publishes alerts, less those that users have muted."""
