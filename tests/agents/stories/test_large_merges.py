"""A merge that is too large for one record never costs the article that would have caused it."""

import pytest

from agents.stories import regrouping
from stream import task
from tests.agents.stories.story_samples import FERRY, news
from tests.support import EmbeddedService, tweet

URL = "https://post.example/ferry"
SCALE = 1000  # both limits are this much smaller here


@pytest.mark.parametrize(("tweets", "stories"), [(5, 1), (300, 2)])
def test_an_article_is_kept_however_many_tweets_link_to_it(monkeypatch, tweets, stories):
    service = EmbeddedService(
        *(tweet(f"t{n}", f"Read part {n} at once {URL}", source=f"@u{n}") for n in range(tweets))
    )
    monkeypatch.setattr(task, "MAX_STORED_BYTES", task.MAX_STORED_BYTES // SCALE)
    monkeypatch.setattr(regrouping, "MAX_MOVED_BYTES", regrouping.MAX_MOVED_BYTES // SCALE)
    service.send(news("f0", FERRY[0], url=URL))
    assert (len(service.documents), len(service.stories)) == (tweets + 1, stories)
