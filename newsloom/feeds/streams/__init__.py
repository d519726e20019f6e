"""Follows the live streams of social platforms."""
