import asyncio
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

from aiokafka.codec import lz4_encode
from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder
from msgspec import Raw

from stream.kafka.relay import Relay
from stream.topics import Origin, Output
from tests.stream.bank import BANK


def test_an_output_left_for_an_uninstalled_agent_does_not_block_the_outbox():
    outputs = [
        Output(topic=topic, partition=0, key="", value=Raw(b"1"), origin=Origin("t", 0, n), replayed=False)
        for n, topic in enumerate(["uninstalled", "kept"])
    ]
    producer, task_store = (
        SimpleNamespace(send=AsyncMock(side_effect=lambda *_, **__: asyncio.sleep(0))),
        Mock(),
    )
    broker = SimpleNamespace(producer=AsyncMock(return_value=producer), within=lambda seconds: nullcontext())

    async def relay_them():
        relay = Relay(broker, task_store, BANK, {"kept": "prefix.kept"})
        await asyncio.to_thread(relay.add, SimpleNamespace(outputs=outputs))
        await asyncio.wait(
            map(asyncio.create_task, [relay.run(), relay.drained()]), return_when="FIRST_COMPLETED"
        )

    asyncio.run(relay_them())
    assert [call.args[0] for call in producer.send.call_args_list] == ["prefix.kept"]
    task_store.mark_sent.assert_called_once()


def test_batches_are_compressed_at_the_fast_level():
    def batch(codec):
        builder = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, 2**20)
        builder.append(0, 0, None, " ".join(str(n * n) for n in range(3000)).encode() * 2, [])
        return bytes(builder.build())

    records = batch(DefaultRecordBatch.CODEC_NONE)[61:]  # after the batch's header
    assert batch(DefaultRecordBatch.CODEC_LZ4)[61:] == lz4_encode(records, 1) != lz4_encode(records, 9)
