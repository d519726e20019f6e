"""How English news writes of people. Nothing here says who is on which side."""

from agents.text.words import word_set

STAFF = word_set("""
    adviser advisor aide ally appointee associate attorney chief confidant counsel deputy director envoy
    ambassador general minister president
    lawyer manager official secretary spokesman spokesperson spokeswoman strategist supporter surrogate
    """)
# Words by which the two of "Ruiz and Okafor" may act on each other.
MUTUAL = word_set("""
    agree agreement alliance battle ceasefire clash cooperate feud fight insult joint jointly partner quarrel
    sign spar team together treaty truce
    """)
# What "some Greens" or "no Green" thinks is not the attitude of the Greens.
QUANTIFIERS = word_set("a an another any few first handful lone no one only other several some")
WISHING = word_set("ask beg demand encourage hope implore press pressure recommend request urge want")
PRONOUNS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
FIRST_PERSON = word_set("i me my we our")
