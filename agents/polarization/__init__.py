"""Keeps a signed graph of who backs or attacks whom, its camps, and what divides them."""
