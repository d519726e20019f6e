"""How a setting is declared, and the settings that every agent shares."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

T = TypeVar("T")


def setting(
    default: T, help: str, *, least: float | None = None, most: float | None = None, secret: bool = False
) -> T:
    """A field that users set as NEWSLOOM_ITS_NAME, or as its_name in the settings file.

    A `secret` one is left out when the settings are printed.
    """
    return field(default=default, repr=not secret, metadata={"help": help, "least": least, "most": most})


@dataclass(frozen=True, kw_only=True)
class CommonConfig:
    cache: Path = setting(user_cache_path("newsloom"), "Where downloaded programs and models are kept")
    reader_languages: tuple[str, ...] = setting(
        ("en",), "The languages to take titles and summaries from, the preferred first, such as tr,en"
    )
    retain_articles: int = setting(30_000, "Articles kept for search, export and corrections", least=1)
    retain_tweets: int = setting(100_000, "Tweets kept likewise", least=1)
    retain_stories: int = setting(20_000, "Stories kept, the least recently active going first", least=1)
    retain_sources: int = setting(10_000, "Sources with statistics, the longest silent going first", least=1)
    retain_alerts: int = setting(50_000, "Alerts kept", least=1)
    retain_rejected: int = setting(1_000, "Rejected records kept for listing and sending again", least=1)

    @property
    def most_stories(self) -> int:
        """The most that an analysis may hold: the retained ones, and those of retained documents."""
        return 2 * self.retain_stories + self.retain_articles + self.retain_tweets
