# The same service as `newsloom up`, on the same loopback ports. See docs/guides/operations.md.
name: newsloom

x-newsloom: &newsloom
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }

x-stores: &stores
  NEWSLOOM_KAFKA: kafka:19092
  NEWSLOOM_REDIS: redis://redis:6379/0
  NEWSLOOM_REDIS_PASSWORD: ${NEWSLOOM_REDIS_PASSWORD:?Set it to a long random string of letters and digits}

services:
  kafka:
    image: apache/kafka:4.0.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: ["CMD", "/opt/kafka/bin/kafka-topics.sh", "--bootstrap-server", "kafka:19092", "--list"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  redis:
    image: redis:7.2.11
    restart: unless-stopped
    command: ["redis-server", "/etc/redis.conf"]
    configs: [{ source: redis, target: /etc/redis.conf }]
    environment:
      REDISCLI_AUTH: ${NEWSLOOM_REDIS_PASSWORD:-}
    ports: ["127.0.0.1:6380:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 60s

  worker:
    <<: *newsloom
    command: ["worker"]
    deploy: { replicas: 2 }
    environment:
      <<: *stores
      NEWSLOOM_WORKER_HTTP: 127.0.0.1:8601
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8601/readyz')"]
      interval: 10s
      start_period: 60s

  server:
    <<: *newsloom
    command: ["serve"]
    # The image holds the models. Containers that shared a volume of them would race to fill it.
    volumes: ["data:/data"]
    ports: ["127.0.0.1:8600:8600"]
    environment:
      <<: *stores
      # Inside its container it must listen beyond loopback, and so it needs a token.
      NEWSLOOM_HTTP: 0.0.0.0:8600
      NEWSLOOM_HTTP_TOKEN: ${NEWSLOOM_HTTP_TOKEN:?Set it to a long random string}
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8600/livez')"]
      interval: 10s
      start_period: 30s

configs:
  # A file, since every account on the host can read a process's arguments.
  redis:
    content: |
      appendonly yes
      appendfsync always
      maxmemory-policy noeviction
      save ""
      requirepass "${NEWSLOOM_REDIS_PASSWORD:-}"

volumes:
  kafka:
  redis:
  data:
