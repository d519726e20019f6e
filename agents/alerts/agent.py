"""Every alert passes through this agent, which drops the muted ones, and stores and publishes the rest."""

from agents.alerts.audiences import Audiences
from agents.alerts.tables import ALERTS, MUTES, Muted, mute_key, stored_alert
from agents.core import topics
from agents.core.alerts import Alert, AlertRaised, AudiencesMerged
from agents.core.corrections import Mute
from agents.core.events import Corrected, DeleteNotice, Forgotten, StoryMerged
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from stream.agent import Agent, Context


class AlertsAgent(Agent[topics.ForAlerts]):
    def __init__(self, context: Context, config: CommonConfig) -> None:
        self._context, self._storage = context, Storage(context, config)
        self._alerts, self._mutes = self._storage.table(ALERTS), self._storage.table(MUTES)
        self._audiences = Audiences(self._storage)

    def process(self, record: topics.ForAlerts) -> None:
        match record:
            case AlertRaised(alert=alert) if alert.id not in self._alerts and not self._is_muted(alert):
                self._publish(record)
            case Corrected(correction=Mute() as mute):
                self._mute(mute, record.arrived)
            case AudiencesMerged(story=story, into=into):
                self._audiences.merge_stories(story, into)
            case StoryMerged(story=story, into=into):
                if muted := self._mutes.pop(mute_key("story", story), None):
                    self._mutes.setdefault(mute_key("story", into), Muted("story", into, muted.until))
            case Forgotten() | DeleteNotice():
                self._storage.forget(record.what)
                self._context.emit(topics.DEAD_LETTERS, record)

    def _publish(self, raised: AlertRaised) -> None:
        message, alert = self._context.message, raised.alert
        offered = stored_alert(alert, message.arrived, message.replayed, raised.tweets)
        stored = self._audiences.tell(offered, raised.once_besides) if alert.development else offered
        if stored and raised.gist:
            stored = self._audiences.tell_once(stored, raised.gist)
        if stored:
            self._alerts[alert.id] = stored
            if stored.feed and not message.replayed:
                self._context.emit(topics.ALERTS, stored.alert, alert.id)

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
