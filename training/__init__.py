"""Builds the shipped models. Start a script from the repository's root: python -m training.NAME --help"""
