"""Where the rows of opinion go when the partitions are raised."""

from agents.core.placement import by_key, everywhere
from agents.opinion.tables import LABELS, STORY_OPINIONS, TWEET_SENTIMENTS, story_and_document
from stream.placement import Placement
from stream.view import View


def placements(view: View) -> list[Placement]:
    tweets = Placement(TWEET_SENTIMENTS, lambda key, _: story_and_document(key)[0])
    return [tweets, *by_key(STORY_OPINIONS), *everywhere(LABELS)]
