"""Full-text search over the retained documents."""
