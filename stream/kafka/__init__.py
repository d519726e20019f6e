"""The Faust engine: Kafka topics, Redis tables, and the commit that makes them exact."""
