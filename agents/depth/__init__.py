"""Finds what tweets explain about a subject that its reference lacks."""
