"""Developments: each thing that happened, its reports and its importance."""
