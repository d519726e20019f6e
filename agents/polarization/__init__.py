"""Keeps a signed graph of who backs or attacks whom, its camps, and the topics that divide them.

The method follows POLAR (Paschalides, Pallis and Dikaiakos, 2021).
"""
