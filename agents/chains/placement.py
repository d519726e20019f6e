"""Where the rows of chains go when the partitions are raised. The other tables name their story."""

from agents.chains.tables import ARTICLES, WINDOWS
from stream.placement import Placement
from stream.view import View


def placements(view: View) -> list[Placement]:
    stories = set(view.keys(WINDOWS))

    def story_of(key: str, _: object) -> list[str]:
        """A story's id may itself hold the tab that ends it."""
        return [key[:at] for at, character in enumerate(key) if character == "\t" and key[:at] in stories][
            -1:
        ]

    return [Placement(ARTICLES, story_of)]
