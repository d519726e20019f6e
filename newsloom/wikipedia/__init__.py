"""Fetches the Wikipedia page of each subject that is tweeted about, and sends it in as a reference."""
