"""The settings of the Wikipedia fetcher."""

from dataclasses import dataclass

from agents.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class WikipediaConfig:
    wikipedia: bool = setting(False, "Fetch the Wikipedia page of each subject that is tweeted about")
    wikipedia_api: str = setting(
        "https://{lang}.wikipedia.org/w/api.php", "The MediaWiki API to ask; {lang} is the tweets' language"
    )
    wikipedia_contact: str = setting("", "Your e-mail address or site, for the User-Agent sent to Wikipedia")
    wikipedia_pause_seconds: float = setting(1.0, "The pause after each request to Wikipedia", least=0)
    wikipedia_refresh_hours: float = setting(
        24.0, "How long a fetched page, or its absence, is cached", least=1
    )
