"""Classifies the sentiment of tweets, after Göker and Tekedere (2017), and follows it in each story."""
