"""Leases in Redis, with which one of several processes takes on a job."""

from stream.kafka.store import RedisStore

# A script runs without interruption, so two processes cannot both find a lease free.
_TAKE = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
"""


def take_lease(store: RedisStore, name: str, holder: str, seconds: float) -> bool:
    return bool(store.write("EVAL", _TAKE, 1, store.key("lease", name), holder, round(seconds * 1000)))
