"""Finds keys by the groups that they belong to."""

from collections.abc import Hashable, Iterable, Iterator


class Index:
    """The members of named groups, each in the order added."""

    def __init__(self) -> None:
        # Most groups have one member, and a bare string takes a fraction of a dictionary's memory.
        self._members: dict[Hashable, str | dict[str, None]] = {}

    def __contains__(self, group: Hashable) -> bool:
        return group in self._members

    def among(self, groups: Iterable[Hashable]) -> Iterator[Hashable]:
        """Those of the groups that have members."""
        return filter(self._members.__contains__, groups)

    def members(self, group: Hashable) -> list[str]:
        members = self._members.get(group, ())
        return [members] if isinstance(members, str) else list(members)

    def latest(self, group: Hashable) -> Iterator[str]:
        """A group's members, the last added first."""
        members = self._members.get(group, ())
        return iter((members,)) if isinstance(members, str) else reversed(members)

    def add(self, member: str, groups: Iterable[Hashable]) -> None:
        for group in groups:
            members = self._members.setdefault(group, member)
            if not isinstance(members, str):
                members[member] = None
            elif members != member:
                self._members[group] = {members: None, member: None}

    def remove(self, member: str, groups: Iterable[Hashable]) -> None:
        for group in set(groups):
            members = self._members[group]
            if isinstance(members, str) or len(members) == 1:
                del self._members[group]
            else:
                del members[member]


class LabelIndex:
    """Keys by label, in the order of writing, which is also their order after a restart."""

    def __init__(self) -> None:
        # A hash takes less memory than a label, and none is stored or decides an order.
        self._keys, self._labels = Index(), dict[str, tuple[int, ...]]()

    def put(self, key: str, names: Iterable[str]) -> None:
        """Replaces the labels that the key had."""
        if key in self._labels:
            self._keys.remove(key, self._labels.pop(key))
        if names and (hashes := tuple(set(map(hash, names)))):
            self._labels[key] = hashes
            self._keys.add(key, hashes)

    def change(self, key: str, names: Iterable[str]) -> None:
        """Quicker than `put` if most labels stay, but under those the key does not become the latest."""
        before, after = set(self._labels.pop(key, ())), set(map(hash, names))
        if before != after:
            self._keys.remove(key, before - after)
            self._keys.add(key, after - before)
        if after:
            self._labels[key] = tuple(after)

    def keys(self, label: str) -> list[str]:
        return self._keys.members(hash(label))

    def has(self, key: str, label: str) -> bool:
        return hash(label) in self._labels.get(key, ())

    def __contains__(self, label: str) -> bool:
        return hash(label) in self._keys
