"""What a running engine offers to those outside it."""

from collections.abc import Iterable, MutableMapping
from typing import Protocol

from msgspec import Struct

from stream.topics import Input
from stream.view import View


class AgentStatus(Struct):
    name: str
    lag: int  # records waiting for it, or emitted by it and not yet sent
    processed: int  # the rejected ones too
    rejected: int
    cpu_seconds: float = 0
    latency_seconds: float = 0  # summed over records, from arrival on the agent's topic to the commit


class WorkerStatus(Struct):
    pid: int
    host: str
    agents: list[str]
    tasks: list[str]


class Status(Struct):
    lag: int
    accepted: int
    rejected: int
    workers: list[WorkerStatus]
    agents: list[AgentStatus]
    problems: list[str]  # empty while the service is healthy
    losses: list[str]  # input that Kafka had dropped before it could be read
    warnings: list[str] = []  # risks, and upkeep that has failed, while the work goes on

    @classmethod
    def of(
        cls, agents: list[AgentStatus], workers: list[WorkerStatus], problems: list[str], losses: list[str]
    ) -> "Status":
        return cls(
            lag=sum(agent.lag for agent in agents),
            accepted=agents[0].processed - agents[0].rejected,
            rejected=sum(agent.rejected for agent in agents),
            workers=workers,
            agents=agents,
            problems=problems,
            losses=losses,
        )


class Engine(Protocol):
    """The interface of both engines. Any thread may call its methods."""

    @property
    def view(self) -> View: ...

    @property
    def generation(self) -> str:
        """An id that changes when the state is rebuilt. A cursor is valid only in its own generation."""

    def send(self, inputs: Iterable[Input]) -> None:
        """Return once every record is safe: acknowledged by Kafka, or processed by the embedded engine."""

    def settle(self, timeout: float) -> bool:
        """Wait until all that was sent so far has passed through every agent. False on time-out."""

    def status(self) -> Status: ...

    def notes(self, name: str) -> MutableMapping[str, str]:
        """Small state for work outside the agents, such as a cursor. Each change is stored at once."""

    def lease(self, name: str, holder: str, seconds: float) -> bool:
        """Take or renew a lease for this long, unless another holds it. 0 seconds gives it up."""
