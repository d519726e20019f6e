"""The English words that novelty knows by name. Other languages are judged from their terms alone."""

from agents.text.figures import TOLL_WORDS, TOLLS
from agents.text.turns import TURNS
from agents.text.words import word_set

HARM = frozenset((*TOLLS, "destroy", "damag", "rescu", "fire", "explosion"))  # as stems

# Words that reporters swap for one another. Each counts as the first of its line.
SYNONYMS = TOLL_WORDS + tuple(
    line.split()
    for line in """\
fire blaze
explosion blast explode detonate
earthquake quake temblor tremor
crash collide collision
protest demonstration demonstrator protester protestor
strike walkout stoppage
start begin commence
close shut shutdown closure
rise increase climb grow
fall decrease drop
buy purchase acquire acquisition
resign quit resignation
official authority
police cop
ship vessel boat
plane aircraft jet airliner
home house
town city
worker employee staff
company firm
big large huge massive
probe investigation inquiry investigate
deal agreement pact accord
talk negotiation negotiate
ban prohibit forbid
approve ratify
destroy raze demolish wreck
doctor physician
child kid
u.s. u.s usa america american
percent per cent""".splitlines()
)

# `TURNS`, with the past forms that no stemmer brings back to their verb.
TURN_FORMS = TURNS | {"won": "win", "withdrew": "withdraw", "withdrawn": "withdraw", "upheld": "uphold"}

REVISIONS = word_set("revis lower correct fall fell down")  # as stems
FIRST_AND_SECOND_PERSON = word_set("i we you my our your me")
LONG_AGO = word_set("ago previously")
