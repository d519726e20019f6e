"""The briefing: what changed in the watches, the top stories and the camps."""
