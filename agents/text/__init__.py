"""What several analyses need of language, each written once."""
