"""Delivers alerts, briefings and reports to the endpoints that the operator has set."""
