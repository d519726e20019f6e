"""Current facts: the figures and states of a story as they now stand, each with its history."""
