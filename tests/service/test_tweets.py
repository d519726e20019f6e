"""The opinion and depth agents on real Kafka and Redis."""

from tests.agents.depth.lighthouse import PAGE, TUNNEL, said
from tests.agents.opinion.crowd import ANGRY, GLAD, crowd
from tests.support import EmbeddedService, correction


def test_opinion_and_depth_survive_a_kill_and_match_the_embedded_engine(service):
    label = {"kind": "feedback", "document": {"source": "@user0", "id": "t0"}, "label": "sentiment"}
    first = [*crowd(GLAD, range(45)), {**label, "value": "neutral"}, *said(TUNNEL[:3], "cellar")]
    second = [PAGE, *crowd(ANGRY, range(45, 70)), said(TUNNEL, "cellar")[3]]
    service.send(*first)
    assert service.documents["cellar0"]["depth"] is None
    service.kill()
    service.start()
    service.send(*second)

    expected = EmbeddedService(*first, *second)
    for kind in ("opinion", "depth"):
        [alert] = expected.alerts(kind)
        assert service.alerts(kind) == [alert]
        assert alert in service.topic("alerts")
    assert service.documents == expected.documents
    assert service.json("story", "ferry")[0]["sentiment"] == expected.story("ferry")["sentiment"]
    assert "Before the shift" in service.run("story", "ferry").stdout
    assert "unverified" in service.run("story", "light").stdout
    assert [finding["voices"] for finding in service.json("findings")] == [4]

    service.send(correction("forget", source="@cellar1", id="cellar1"))
    assert "hides" not in service.stored_text()
