"""One broker with the restrictions of managed services, a token endpoint, and a Redis over TLS."""

import base64
import json
import shlex
import subprocess
import threading
import time
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import trustme
from aiokafka.admin import NewTopic
from aiokafka.protocol.admin import CreateAclsRequest
from cryptography.hazmat.primitives import serialization

from newsloom.connection import connect
from newsloom.local import programs, servers
from newsloom.local.supervisor import Supervisor
from newsloom.settings import load_settings
from tests.live import addresses, free_port, until
from tests.service.test_recovery import admin

PASSWORD, KEY_PASSWORD, REDIS_PASSWORD = "kafka-secret-7f3a", "key-secret-55d0", "redis-secret-91c2"
MESSAGE_BYTES = 500_000
OPERATIONS = {"All": 2, "Read": 3, "Write": 4, "Delete": 6, "DescribeConfigs": 10, "AlterConfigs": 11}


def _login_module(name, options=""):
    return f"org.apache.kafka.common.security.{name}LoginModule required {options};"


class TokenEndpoint(BaseHTTPRequestHandler):
    """Gives unsigned tokens, which Kafka's default validator takes. The scope "expired" gives a stale one."""

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
        status, answer = 401, {"error": "invalid_client", "error_description": f"I do not know {login}"}
        if login == f"desk:{PASSWORD}" and form["grant_type"] == ["client_credentials"]:
            lifetime = -1800 if form.get("scope") == ["expired"] else 3600
            claims = {"sub": "desk", "iat": time.time() - 3600, "exp": time.time() + lifetime}
            parts = (
                base64.urlsafe_b64encode(json.dumps(part).encode()) for part in ({"alg": "none"}, claims)
            )
            self.server.tokens.append(".".join(part.decode().rstrip("=") for part in parts) + ".")
            status, answer = 200, {"access_token": self.server.tokens[-1], "expires_in": "1"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


def _write_identity(issued, path, password=""):
    encryption = (
        serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    )
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption
    )
    path.write_bytes(key + issued.cert_chain_pems[0].bytes())
    return path


class Managed:
    """Every way of logging in leads to User:desk, who has no right until one is granted."""

    def __init__(self, home, tokens):
        self.home, self.tokens, authority = home, tokens.tokens, trustme.CA()
        self.token_url = f"http://127.0.0.1:{tokens.server_port}/token"
        self.ca_file, self.base = home / "ca.pem", addresses(home)
        authority.cert_pem.write_to_path(self.ca_file)
        self.identity = _write_identity(authority.issue_cert("127.0.0.1"), home / "server.pem")
        client = authority.issue_cert("desk.example", common_name="desk")
        self.cert_file = _write_identity(client, home / "client.pem", KEY_PASSWORD)
        self.port, self.redis_port = free_port(4), urlsplit(self.base["NEWSLOOM_REDIS"]).port
        self.base["NEWSLOOM_KAFKA"] = f"127.0.0.1:{self.port}"  # the administrator's listener
        self.base["NEWSLOOM_REDIS"] = (
            f"rediss://:{REDIS_PASSWORD}@127.0.0.1:{self.redis_port}/0?ssl_ca_certs={self.ca_file}"
        )
        self.settings = load_settings(self.base)

    def login(self, how, prefix="desk", **more):
        """The environment of a new service. `how` is a SASL mechanism, or "certificate"."""
        settings = {"security": "SASL_SSL", "sasl_mechanism": how, "username": "desk", "password": PASSWORD}
        if how == "certificate":
            settings = {"security": "SSL", "cert_file": self.cert_file, "key_password": KEY_PASSWORD}
        elif how == "OAUTHBEARER":
            settings |= {"oauth_url": self.token_url, "oauth_extensions": "logicalCluster=one"}
        settings |= {"ca_file": self.ca_file, **more}
        return {
            **self.base,
            "NEWSLOOM_KAFKA": f"127.0.0.1:{self.port + 2 + (how == 'certificate')}",
            "NEWSLOOM_PREFIX": f"{prefix}-{uuid.uuid4().hex[:8]}",
            **{f"NEWSLOOM_KAFKA_{name.upper()}": str(value) for name, value in settings.items()},
        }

    def administer(self, action):
        return admin(self, action)

    def allow(self, resource, name, operation, prefixed=True):
        kind, allowed = {"topic": 2, "group": 3}[resource], 3
        rule = CreateAclsRequest(kind, name, 3 + prefixed, "User:desk", "*", OPERATIONS[operation], allowed)
        [(code, _)] = self.administer(lambda client: client._send_request(rule)).creation_responses
        assert code == 0

    def run_script(self, lines):
        """Do what these lines ask of Kafka's tools, whose jars `up` does not fetch."""
        topics = []
        for words in filter(None, (shlex.split(line, comments=True) for line in lines)):
            given = {word: [b for a, b in pairwise(words) if a == word] for word in words}
            if words[0] == "kafka-topics.sh":
                sizes = int(given["--partitions"][0]), int(given["--replication-factor"][0])
                config = dict(pair.split("=") for pair in given["--config"])
                topics.append(NewTopic(given["--topic"][0], *sizes, topic_configs=config))
            elif words[0] == "kafka-acls.sh":
                assert given["--allow-principal"] == ["User:desk"]
                resource = "group" if "--group" in given else "topic"
                for operation in given["--operation"]:
                    self.allow(resource, given[f"--{resource}"][0], operation, "prefixed" in words)
        self.administer(lambda client: client.create_topics(topics))
        until(lambda: {t.name for t in topics} <= set(self.administer(lambda client: client.list_topics())))

    def programs(self):
        names = "PLAINTEXT", "CONTROLLER", "SASL_SSL", "SSL"
        sasl = "listener.name.sasl_ssl"
        kafka = {
            "listeners": ",".join(f"{name}://127.0.0.1:{self.port + n}" for n, name in enumerate(names)),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace(names[1], names[0])}" for name in names
            ),
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            f"{sasl}.plain.sasl.jaas.config": _login_module("plain.Plain", f'user_desk="{PASSWORD}"'),
            f"{sasl}.scram-sha-256.sasl.jaas.config": _login_module("scram.Scram"),
            f"{sasl}.scram-sha-512.sasl.jaas.config": _login_module("scram.Scram"),
            f"{sasl}.oauthbearer.sasl.jaas.config": (
                _login_module("oauthbearer.OAuthBearer", 'unsecuredLoginStringClaim_sub="broker"')
            ),
            f"{sasl}.oauthbearer.connections.max.reauth.ms": 3000,
            "listener.name.ssl.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/,DEFAULT",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.identity,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca_file,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "message.max.bytes": MESSAGE_BYTES,
            "socket.request.max.bytes": MESSAGE_BYTES + 20_000,  # as on Azure, a larger request is cut off
            "connections.max.idle.ms": 3000,
            "log.flush.interval.messages": 2**62,
        }
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name=desk,password={PASSWORD}]" for bits in (256, 512)]
        servers.kafka(self.settings, kafka, users)
        policies = dict.fromkeys(
            ("create.topic.policy.class.name", "alter.config.policy.class.name"), "Policy"
        )
        broker = servers.kafka(self.settings, kafka | policies)
        [at] = (n for n, word in enumerate(broker.command) if word.startswith("--class-path"))
        jars = programs.kafka_jars(self.settings.cache).glob("kafka-clients-*.jar")
        javac = [programs.java(self.settings.cache).with_name("javac"), "-J-XX:TieredStopAtLevel=1"]
        source = Path(__file__).with_name("Policy.java")
        subprocess.run([*javac, "-cp", next(jars), "-d", self.home, source], check=True)
        broker.command[at] += f":{self.home}"
        tls = {"tls-cert-file": self.identity, "tls-key-file": self.identity, "tls-auth-clients": "no"}
        return servers.redis(self.settings, {"port": 0, "tls-port": self.redis_port, **tls}), broker


@contextmanager
def managed_kafka(home):
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), TokenEndpoint) as tokens,
        Supervisor(home / "run", print) as run,
    ):
        tokens.tokens = []
        threading.Thread(target=tokens.serve_forever, daemon=True).start()
        managed = Managed(home, tokens)
        run.start(*managed.programs())
        with connect(managed.settings) as engine:
            until(lambda: engine.send([]) is None)
        yield managed
        tokens.shutdown()
