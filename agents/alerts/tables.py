from msgspec import Struct

from agents.core.alerts import Alert
from agents.core.identity import TweetIds
from agents.core.tables import Table
from stream.topics import Rejected


class StoredAlert(Struct):
    alert: Alert
    arrived: float
    replayed: bool  # raised again by a rebuild: it is listed, but not delivered a second time
    posts: dict[str, TweetIds] | None = None  # as in `AlertRaised`


class Muted(Struct):
    what: str
    name: str
    until: int | None  # None is for good

    def holds_at(self, time: float) -> bool:
        return self.until is None or time < self.until


def mute_key(what: str, name: str) -> str:
    return f"{what}\t{name.casefold()}"


ALERTS: Table[StoredAlert] = Table("alerts.alerts", StoredAlert, cached=0)  # by id, in the order raised
MUTES: Table[Muted] = Table("alerts.mutes", Muted)
REJECTED: Table[Rejected] = Table("rejections.records", Rejected, cached=0)
FORGOTTEN: Table[float] = Table("rejections.forgotten", float)  # when each takedown came
# When each platform's notice came. There are so many that they would push users' takedowns out of one table.
NOTICES: Table[float] = Table("rejections.notices", float)
