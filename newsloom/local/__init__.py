"""Downloads and runs a Kafka and a Redis on this machine."""
