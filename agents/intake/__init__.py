"""Validates what users publish and does all heavy text work, once."""
