"""Classifies the sentiment of tweets, and follows it in each story."""
