"""Finds keys by the groups that they belong to."""

from collections.abc import Hashable, Iterable, Iterator


class Index:
    """The members of named groups, each in the order added."""

    def __init__(self) -> None:
        # Most groups have one member, and a bare string takes a fraction of a dictionary's memory.
        self._members: dict[Hashable, str | dict[str, None]] = {}

    def __contains__(self, group: Hashable) -> bool:
        return group in self._members

    def members(self, group: Hashable) -> list[str]:
        return list(self.latest(group))[::-1]

    def latest(self, group: Hashable) -> Iterator[str]:
        """The last added first."""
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
