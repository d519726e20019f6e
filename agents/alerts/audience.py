"""Who gets which alert, so that no subscriber hears twice of one article."""

from agents.records.alerts import Alert

STORY_ONLY = "story_only"  # in `detail`: the story's own alert on an article that a watch also follows


def is_public(alert: Alert) -> bool:
    return STORY_ONLY not in alert.detail


def is_the_storys_own(alert: Alert) -> bool:
    """A watch that has a story's id is only that story's topic."""
    return alert.watch in (None, alert.story)
