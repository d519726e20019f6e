"""Kafka over TLS with SASL, and Redis over TLS with a password."""

from urllib.parse import urlsplit

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from newsloom.sample import SAMPLE
from tests.live import Service, addresses, start_servers
from tests.support import sample

KAFKA_PASSWORD, REDIS_PASSWORD = "kafka-secret-7f3a", "redis-secret-91c2"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    home, authority = tmp_path_factory.mktemp("secured"), trustme.CA()
    issued, ca_file, identity = authority.issue_cert("127.0.0.1"), home / "ca.pem", home / "server.pem"
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    identity.write_bytes(key + issued.cert_chain_pems[0].bytes())
    authority.cert_pem.write_to_path(ca_file)

    environment = addresses(home)
    kafka_port = int(environment["NEWSLOOM_KAFKA"].split(":")[1])
    redis_port = urlsplit(environment["NEWSLOOM_REDIS"]).port
    environment |= {
        "NEWSLOOM_REDIS": f"rediss://:{REDIS_PASSWORD}@127.0.0.1:{redis_port}/0?ssl_ca_certs={ca_file}",
        "NEWSLOOM_KAFKA_SECURITY": "SASL_SSL",
        "NEWSLOOM_KAFKA_CA_FILE": str(ca_file),
        "NEWSLOOM_KAFKA_USERNAME": "desk",
        "NEWSLOOM_KAFKA_PASSWORD": KAFKA_PASSWORD,
    }
    login = f'username="desk" password="{KAFKA_PASSWORD}" user_desk="{KAFKA_PASSWORD}"'
    kafka = {
        "listeners": f"SASL_SSL://127.0.0.1:{kafka_port},CONTROLLER://127.0.0.1:{kafka_port + 1}",
        "listener.security.protocol.map": "SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
        "inter.broker.listener.name": "SASL_SSL",
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.mechanism.inter.broker.protocol": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f"org.apache.kafka.common.security.plain.PlainLoginModule required {login};"
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": identity,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": ca_file,
    }
    redis = {
        "port": 0,
        "tls-port": redis_port,
        "tls-cert-file": identity,
        "tls-key-file": identity,
        "tls-auth-clients": "no",
    }
    with start_servers(environment, kafka, redis):
        yield environment


def test_the_service_runs_and_logs_no_password(secured, tmp_path):
    with Service(secured) as service, (tmp_path / "log").open("w") as log:
        service.spawn("worker", stderr=log)
        service.run("publish", SAMPLE)
        [status] = service.json("status", "--wait", "180")
        assert status["accepted"] == len(sample())
        assert service.json("alerts")
        assert service.stop() == [0]
    logged = (tmp_path / "log").read_text()
    assert "Stopped" in logged
    assert "secret" not in logged


@pytest.mark.parametrize(
    ("setting", "change", "message"),
    [
        ("NEWSLOOM_KAFKA_PASSWORD", lambda _: "wrong-secret", "TLS and SASL settings"),
        ("NEWSLOOM_KAFKA_CA_FILE", lambda _: "", "TLS and SASL settings"),
        ("NEWSLOOM_REDIS", lambda url: url.replace(REDIS_PASSWORD, "wrong-secret"), "refused the password"),
        ("NEWSLOOM_REDIS", lambda url: url.partition("?")[0], "certificate verify failed"),
    ],
)
def test_a_wrong_password_or_an_unknown_certificate_is_refused(secured, setting, change, message):
    with Service(secured) as service:
        done = service.run("worker", check=False, extra={setting: change(secured[setting])})
    assert done.returncode == 1
    assert message in done.stderr
    assert "secret" not in done.stderr
