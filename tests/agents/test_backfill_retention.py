"""An archive that overfills the tables leaves every analysis of live news as it was."""

from agents.chains.tables import WINDOWS
from agents.opinion.tables import STORY_OPINIONS
from tests.agents.chains.chain_news import news, run_of
from tests.agents.depth.lighthouse import PAGE, TUNNEL, said
from tests.agents.opinion.crowd import ANGRY, crowd
from tests.support import EmbeddedService, check_restarts_and_batches_change_nothing

SMALL = {"retain_articles": 3, "retain_tweets": 2, "retain_stories": 2, "retain_sources": 3, "partitions": 1}
SANK = "A ferry sank off Skarvik on Wednesday, killing three people, police said."
REPORT = news("report", "ferry", story="s", hours=2, title="Ferry sinks off Skarvik", lead=SANK)
LIVE = [PAGE, *run_of("ferry", 2), REPORT, *said(TUNNEL[:2], story="s", hours=3)]


def archive():
    for n in range(4):
        old = {"story": f"old{n}", "backfill": True}
        yield from run_of("orchard", 1, start=-900 + n, **old)
        yield from crowd(ANGRY, [100 + n], hours=-900, subject="Ferries", **old)


def test_backfill_pushes_out_no_live_row():
    before = EmbeddedService(*LIVE, **SMALL)
    after = check_restarts_and_batches_change_nothing([*LIVE, *archive()], **SMALL)
    story = before.story("s")
    for part in ("chain", "timeline", "style", "sentiment", "summary"):
        assert story[part]
        assert after.story("s")[part] == story[part]
    assert before.documents["t0"]["depth"] is not None
    assert {id: after.documents[id] for id in before.documents} == before.documents
    assert after.view.keys(WINDOWS) == after.view.keys(STORY_OPINIONS) == ["s", "old3"]
