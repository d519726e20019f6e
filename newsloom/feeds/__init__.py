"""Fetches and follows feeds."""
