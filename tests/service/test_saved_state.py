"""What users stored with any release opens whole. The dumps are never changed."""

import gzip
import json

import pytest

from stream.kafka.generation import FORMAT
from tests.live import Service
from tests.service.saved_state import DUMPS, load, what_users_see
from tests.support import article, tweet


def without_later_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_later_fields(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [without_later_fields(a, b) for a, b in zip(now, then, strict=True)]
    # From Python 3.12 `sum` is more exact, so a mean may round the other way in its fourth place.
    return pytest.approx(now, abs=1.1e-4) if isinstance(now, float) else now


def test_the_current_format_has_a_dump():
    assert f"state-format-{FORMAT}.json.gz" in [path.name for path in DUMPS]


@pytest.mark.parametrize("path", DUMPS, ids=lambda path: path.name)
def test_saved_state_is_read_and_carried_on(environment, path):
    saved = json.loads(gzip.decompress(path.read_bytes()))
    with Service(environment) as service:
        load(service, saved["keys"])
        service.start()
        assert without_later_fields(what_users_see(service), saved["seen"]) == saved["seen"]

        flood = saved["seen"]["documents"]["a04"]["story"]
        text = (
            "The death toll from the Arden River flood in Kessock rose to 44 on Friday, police said. "
            "Helena Voss criticized Tomas Reyes for ignoring the flood in Kessock."
        )
        service.send(
            article("next", text, title="Kessock flood death toll rises to 44", hours=220),
            tweet("reply", "The Kessock flood has now killed 44 people.", hours=221, subject="Kessock"),
        )
        assert service.documents["next"]["story"] == flood
        assert service.story(flood)["articles"] == saved["seen"]["stories"][flood]["articles"] + 1
        assert "44" in " ".join(line["text"] for line in service.story(flood)["summary"])
        assert service.rejected == saved["seen"]["rejected"]
