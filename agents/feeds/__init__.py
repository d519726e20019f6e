"""Keeps the list of feeds that the service polls."""
