from hypothesis import given, settings
from hypothesis import strategies as st

from newsloom.settings import Settings
from newsloom.wiring import topology
from stream.kafka.assignor import assign_partitions

FLOW = topology(Settings())
READ = [topic for stage in FLOW.stages for topic in stage.topics]
PARTITIONS = {topic.name: FLOW.partitions_of(topic) for topic in READ}
WEIGHTS = {topic.name: topic.weight for topic in READ}


def test_the_oldest_worker_keeps_stories_and_is_spared_the_other_serial_stages():
    for count in (2, 3, 4):
        oldest = assign_partitions({str(n): PARTITIONS for n in range(count)}, PARTITIONS, WEIGHTS)["0"]
        assert "accepted" in oldest
        assert oldest.keys().isdisjoint(["polarization", "credibility"])
        assert len(oldest["articles"]) == 4 // count


@settings(derandomize=True)
@given(st.lists(st.sets(st.sampled_from(sorted(PARTITIONS))), min_size=1, max_size=6))
def test_each_partition_has_one_of_its_readers_and_each_topic_is_spread_evenly(subscriptions):
    subscribed = {str(n): topics for n, topics in enumerate(subscriptions)}
    partitions = {topic: PARTITIONS[topic] for topic in set().union(*subscriptions)}
    shares = assign_partitions(subscribed, partitions, WEIGHTS)
    for topic, count in partitions.items():
        held = [shares[worker].get(topic, []) for worker in subscribed if topic in subscribed[worker]]
        assert sorted(partition for share in held for partition in share) == list(range(count))
        assert max(map(len, held)) - min(map(len, held)) <= 1
    assert all(shares[worker].keys() <= topics for worker, topics in subscribed.items())
