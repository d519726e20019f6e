"""What can be checked of a managed cluster without a broker."""

import asyncio
from types import SimpleNamespace

import pytest
from aiokafka.errors import PolicyViolationError

from newsloom.settings import load_settings
from stream.errors import UserError
from stream.kafka.cluster import Cluster
from stream.kafka.topic_admin import TopicAdmin
from stream.kafka.topic_config import topic_specs
from tests.stream.bank import BANK

OAUTH = {"security": "SASL_SSL", "sasl_mechanism": "OAUTHBEARER", "oauth_url": "https://login.example/token"}


class DemandsThreeReplicas:
    """A real broker that stands alone could not give three."""

    def __init__(self):
        self.created = {}

    async def create_topics(self, topics, validate_only):
        allowed = [topic for topic in topics if topic.replication_factor == 3]
        self.created |= {} if validate_only else {topic.name: topic.num_partitions for topic in allowed}
        refused = [topic.name for topic in topics if topic not in allowed]
        return SimpleNamespace(
            topic_errors=[(name, PolicyViolationError.errno, "must be 3") for name in refused]
        )


def test_a_required_number_of_replicas_is_met_unless_the_user_chose_another():
    def create(replication):
        cluster, kafka = (
            Cluster(kafka="", redis="", prefix="bank", replication=replication),
            DemandsThreeReplicas(),
        )
        asyncio.run(TopicAdmin(cluster, kafka).create(topic_specs(cluster, BANK, "one", replication or 1)))
        return kafka.created

    assert sorted(create(0).values()) == [1, 1, 3, 3]
    with pytest.raises(UserError, match="must be 3"):
        create(2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (OAUTH | {"oauth_url": "http://login.example/token?key=hidden"}, "must be an https:// URL"),
        (OAUTH | {"oauth_url": ""}, "each need the other"),
        (OAUTH | {"sasl_mechanism": "PLAIN"}, "each need the other"),
        (OAUTH | {"oauth_extensions": "pool=a\x01auth=b"}, "NAME=VALUE pairs"),
        ({"cert_file": "client.pem"}, "It needs SSL"),
        ({"security": "SSL", "key_password": "hidden"}, "so NEWSLOOM_KAFKA_CERT_FILE must be"),
        ({"message_bytes": "1000"}, "at least 262144"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, given, message):
    (tmp_path / "settings.toml").touch()
    variables = {f"NEWSLOOM_KAFKA_{name.upper()}": value for name, value in given.items()}
    with pytest.raises(UserError, match=message) as raised:
        load_settings({"NEWSLOOM_SETTINGS": str(tmp_path / "settings.toml"), **variables})
    assert "hidden" not in str(raised.value)
