"""The methods of a client for whoever runs the service. They import Kafka's clients only when called."""

from typing import Annotated

from agents.core.errors import InvalidArgument
from agents.core.query import Arg
from newsloom.client.base import BaseClient, checked
from newsloom.settings import MAX_PARTITIONS
from stream.findings import Finding
from stream.kafka.reports import Raised, SetUp

NO_KAFKA = "This runs in one process, without Kafka or Redis."


class AdministeringClient(BaseClient):
    @checked
    def doctor(self) -> list[Finding]:
        """Check Kafka, Redis, the models, the disk and the ports. It changes and downloads nothing."""
        if self.embedded:
            from newsloom.local.checks import folder_findings

            return list(folder_findings(self.settings))
        from newsloom import admin

        return admin.doctor(self.settings)

    @checked
    def topics(self, *, spare: Annotated[bool, Arg("Add the topics for a rebuild.")] = False) -> SetUp:
        """List the Kafka topics and rights that the service needs."""
        if self.embedded:
            return SetUp([], [], [NO_KAFKA])
        from newsloom import admin

        return admin.topics(self.settings, spare)

    @checked
    def raise_partitions(self, count: Annotated[int, Arg("The new number.", 1, MAX_PARTITIONS)]) -> Raised:
        """Raise the number of partitions, and keep the state. The workers must be stopped."""
        if self.embedded:
            raise InvalidArgument(f"{NO_KAFKA} Give `analyze` the setting `partitions` instead.")
        from newsloom import admin

        return admin.raise_partitions(self.settings, count, lambda step: None)
