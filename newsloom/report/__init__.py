"""Coverage reports: what watches matched in a period, who covered it, and the formats for that."""
