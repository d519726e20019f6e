"""Delivers alerts to the endpoints that the operator has set."""
