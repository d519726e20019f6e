"""X's compliance events and its streams' other notices, in API v1.1 and v2."""

from agents.core.raw_json import JsonObject
from agents.intake.fields import as_name, usual_fields
from agents.intake.shapes.items import notice

# What is withheld in any country goes, since the service does not know where its readers are.
_REMOVE_POST = ("delete", "drop", "withheld", "status_withheld")
_REMOVE_ACCOUNT = ("user_delete", "user_protect", "user_suspend", "user_withheld")
# No place or profile is kept, and what was removed cannot be brought back.
_NO_EFFECT = (
    "scrub_geo", "user_profile_modification", "undrop", "user_undelete", "user_unprotect",
    "user_unsuspend", "limit", "disconnect", "warning",
)  # fmt: skip
_EVENTS = frozenset((*_REMOVE_POST, *_REMOVE_ACCOUNT, *_NO_EFFECT, "tweet_edit"))


def read(row: JsonObject) -> list[JsonObject] | None:
    event = row["data"] if isinstance(row.get("data"), dict) else row
    name = next((key for key in event if key in _EVENTS and isinstance(event[key], dict)), None)
    if name is None or (name in _NO_EFFECT and len(event) > 1):
        return None
    if usual_fields(row | event).keys() & {"text", "title"}:
        return None  # a tweet has a `withheld` field of its own
    about = event[name]
    if name == "tweet_edit":
        latest, versions = (
            _id(about.get("tweet") or about),
            [as_name(id, "id") for id in about["edit_tweet_ids"]],
        )
        return [notice("edit_post", latest) | {"earlier": versions[: versions.index(latest)]}]
    if name in _REMOVE_ACCOUNT:
        return [notice("delete_account", account_id(_id(about.get("user") or about)))]
    if name in _REMOVE_POST and not about.keys() & {"favorite", "direct_message"}:
        return [notice("delete_post", _id(about.get("status") or about.get("tweet") or about))]
    return []


def account_id(user_id: object) -> str:
    return f"x:{user_id}"


def _id(named: JsonObject) -> str:
    return as_name(named.get("id_str") or named["id"], "id")
