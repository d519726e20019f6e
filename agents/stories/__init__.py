"""Groups documents into stories, and owns identity, edits and duplicates."""
