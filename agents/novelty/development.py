"""Finds the news in a story so long that nearly every word has been used somewhere.

Counting new words fails there. What still tells is whether any one sentence has used them together.
"""

from collections.abc import Collection, Iterable
from math import log2
from typing import NamedTuple

from agents.novelty import records as is_
from agents.novelty.claims import Claim, turn_key
from agents.novelty.memory import Memory, best_match, count_matches

FRESH = 0.3  # a story whose sentences have a lower share of new stems is running out of words
LEADS = 3  # sentences at the top of an article, of which one states its news
ECHO = 3  # stems of the headline that such a sentence repeats; a new name counts for one more
STRESS = 2  # a retelling varies the detail but keeps those stems, so they count this much more
SAID = 0.45  # an earlier sentence that holds this much of a lead has told its news
RETOLD = 6  # so has one with this many of the headline's stems, however the rest differs


class Development(NamedTuple):
    lead: Claim
    announced: list[str]  # the stems that it shares with the headline, the story's rarest first


def development_in(leads: Iterable[Claim], headline: Collection[str], memory: Memory) -> Development | None:
    """The lead, if it states what the headline announces and no earlier sentence comes near it."""
    if memory.freshness >= FRESH:
        return None  # new words still show the news, and rarity is not yet known
    for lead in (lead for lead in leads if lead.quotable):
        announced = [stem for stem in lead.stems if stem in headline]
        newcomer = any(name in announced and not memory.knows(name) for name in lead.names)
        if len(announced) + newcomer >= ECHO:
            announced.sort(key=lambda stem: memory.masks.get(stem, 0).bit_count())
            return None if _is_told(lead, announced, memory) else Development(lead, announced)
    return None


def leads_of(shapes: list[is_.Shape]) -> list[int]:
    """The places of the opening statements. Where all there is is a headline, it need not be a sentence."""
    whole = [place for place, shape in enumerate(shapes) if shape.traits & is_.ENDED] or range(len(shapes))
    return [place for place in whole if not shapes[place].traits & (is_.CAPTION | is_.QUESTION)][:LEADS]


def _is_told(lead: Claim, announced: list[str], memory: Memory) -> bool:
    """Whether one sentence has much of it. A stem weighs more the rarer it is in the story."""
    # That a vote was planned does not tell that it has passed.
    among = memory.masks.get(turn_key(lead.shape.turns[0]), 0) if lead.shape.main_turn else -1
    if best_match(count_matches(memory.masks.get(stem, 0) for stem in announced), among)[0] >= RETOLD:
        return True
    weighted: list[int] = []
    for stem in lead.stems:
        mask = memory.masks.get(stem, 0)
        if mask or not memory.has_faded(stem):  # nothing is known of the company that a faded stem kept
            rarity = max(1, round(log2((len(memory.sentences) + 1) / (mask.bit_count() + 1))))
            weighted += [mask] * rarity * (STRESS if stem in announced else 1)
    return best_match(count_matches(weighted), among)[0] >= SAID * len(weighted)
