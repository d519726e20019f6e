"""The briefing: a period's developments, written to be forwarded."""
