from stream.follower import Follower
from stream.memory import MemoryStore
from stream.tables import Table
from stream.view import View

COUNTS = Table("tally.counts", int)


def test_a_follower_reads_only_what_changed_and_goes_back_with_its_table():
    store, read = MemoryStore(), []
    follower = Follower(COUNTS, lambda cursor, row: read.append(row) or row)

    def after(generation="first", **changes):
        store.apply(0, {COUNTS.name: changes})
        return list(follower.read(View(store, 1), generation).items())

    assert after(a=(1, b"10"), b=(2, b"20")) == [("a", 10), ("b", 20)]
    assert after(a=(3, b"11")) == [("b", 20), ("a", 11)]
    assert after(b=None, c=(4, b"30")) == after() == [("a", 11), ("c", 30)]
    assert read == [10, 20, 11, 30]
    assert after(a=(1, b"10"), c=None) == [("a", 10)]  # as when a backup is restored
    assert after("rebuilt", a=(1, b"12")) == [("a", 12)]
