"""Reads files, folders and feeds into input records."""
