import asyncio
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

from msgspec import Raw

from stream.kafka.relay import Relay
from stream.topics import Origin, Output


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
        relay = Relay(broker, task_store, {"kept": "prefix.kept"})
        await asyncio.to_thread(relay.add, SimpleNamespace(outputs=outputs))
        await asyncio.wait(
            map(asyncio.create_task, [relay.run(), relay.drained()]), return_when="FIRST_COMPLETED"
        )

    asyncio.run(relay_them())
    assert [call.args[0] for call in producer.send.call_args_list] == ["prefix.kept"]
    task_store.mark_sent.assert_called_once()
