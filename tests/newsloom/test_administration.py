import pytest

from newsloom import InvalidArgument
from tests.live import free_port
from tests.support import EmbeddedService
from tests.web import read, serving


def test_the_embedded_engine_checks_only_its_folders(tmp_path):
    unused = {"kafka": f"127.0.0.1:{free_port()}", "redis": f"redis://127.0.0.1:{free_port()}/0"}
    service = EmbeddedService(home=tmp_path, **unused)
    with serving(service) as client:
        assert [each["check"] for each in read(client, "checks")["items"]] == ["models", "disk", "disk"]
        assert read(client, "topics")["topics"] == []
    with pytest.raises(InvalidArgument, match="without Kafka"):
        service.client.raise_partitions(9)
    with pytest.raises(InvalidArgument, match="`count`"):
        service.client.raise_partitions(0)
