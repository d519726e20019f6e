"""Rows that are written beside the tables, and then take their place all at once."""

from collections.abc import Iterable
from typing import Any

from stream.kafka.store import RedisStore
from stream.placement import Written


class Staging:
    """A set in Redis lists the staged keys, and holds the token of whoever is writing them."""

    def __init__(self, store: RedisStore, token: str) -> None:
        self._store, self._token, self.key = store, token, store.key("staged")
        self._staged: dict[object, str] = {}  # by the key that each will replace
        discard_staged(store)
        with store.connection() as client:
            client.sadd(self.key, self._store.key("staged", token))

    def write(self, table: str, partition: int, rows: Written) -> None:
        with self._store.connection() as client, client.pipeline() as transaction:
            for command, key, *arguments in self._store.commands_for(table, partition, rows):
                staged = self._staged[key] = self._store.key("staged", self._token, key)
                transaction.sadd(self.key, staged)
                transaction.execute_command(command, staged, *arguments)
            transaction.execute()

    def is_whole(self, client: Any) -> bool:
        """False once anyone has discarded it."""
        return bool(client.sismember(self.key, self._store.key("staged", self._token)))

    def swap_in(self, transaction: Any, replaced: Iterable[tuple[str, int]]) -> None:
        """Queue the commands that delete these tables' partitions, and put the staged rows in their place."""
        for table, partition in replaced:
            # The commands that would delete a row name every key of its partition.
            transaction.unlink(
                *(key for _, key, *_ in self._store.commands_for(table, partition, [("", None)]))
            )
        for key, staged in self._staged.items():
            transaction.rename(staged, key)
        transaction.unlink(self.key)


def discard_staged(store: RedisStore) -> None:
    """Delete what an interrupted command has left, which forgetting would not reach."""
    key = store.key("staged")

    def discard(transaction: Any) -> None:
        if staged := transaction.smembers(key):
            transaction.multi()
            transaction.unlink(key, *staged)

    with store.connection() as client:
        client.transaction(discard, key)
