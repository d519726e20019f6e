"""The records that pass between agents."""
