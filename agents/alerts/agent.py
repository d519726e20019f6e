"""The one way out for alerts: drops the muted, then stores and publishes the rest."""

from collections.abc import Iterator

from agents import topics
from agents.alerts.audience import is_public
from agents.alerts.mentions import Mentions
from agents.alerts.tables import ALERTS, MUTES, Muted, StoredAlert, mute_key
from agents.records.alerts import Alert, Raised
from agents.records.corrections import Mute
from agents.records.events import Corrected, Event, Forgotten, Merged
from agents.records.identity import DocRef
from agents.setting import CommonConfig
from stream.agent import Agent, Context

MAX_MUTES = 10_000


class AlertsAgent(Agent[Raised | Event]):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._context, self._mentions = context, Mentions()
        self._alerts = context.table(ALERTS, config.retain_alerts, lambda key, _: self._mentions.discard(key))
        self._mutes = context.table(MUTES, MAX_MUTES)
        for key, stored in self._alerts.scan():
            self._mentions.add(key, _documents(stored.alert))

    def process(self, record: Raised | Event) -> None:
        match record:
            case Raised(alert=alert) if alert.id not in self._alerts and not self._is_muted(alert):
                self._publish(alert)
            case Corrected(correction=Mute() as mute):
                self._mute(mute, record.arrived)
            case Merged() if muted := self._mutes.pop(mute_key("story", record.story), None):
                self._mutes.setdefault(
                    mute_key("story", record.into), Muted("story", record.into, muted.until)
                )
            case Forgotten():
                for key in self._mentions.pop_covered(record.what):
                    del self._alerts[key]
                self._context.emit(topics.DEAD_LETTERS, record)

    def _publish(self, alert: Alert) -> None:
        message = self._context.message
        self._mentions.add(alert.id, _documents(alert))
        self._alerts[alert.id] = StoredAlert(alert, message.arrived, message.replayed)
        if is_public(alert) and not message.replayed:
            self._context.emit(topics.ALERTS, alert, alert.id)

    def _mute(self, mute: Mute, arrived: float) -> None:
        key = mute_key(mute.what, mute.name)
        if mute.hours == 0:
            self._mutes.pop(key, None)
        else:
            until = None if mute.hours is None else round(arrived + mute.hours * 3600)
            self._mutes[key] = Muted(mute.what, mute.name, until)

    def _is_muted(self, alert: Alert) -> bool:
        about = [("story", alert.story), ("source", alert.source), *(("entity", e) for e in alert.entities)]
        mutes = (self._mutes.get(mute_key(what, name)) for what, name in about if name)
        return any(muted and muted.holds_at(self._context.message.arrived) for muted in mutes)


def _documents(alert: Alert) -> Iterator[DocRef]:
    yield from alert.cites
    yield from (evidence.document for evidence in alert.evidence)
