from dataclasses import dataclass

from agents.setting import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class DepthConfig(CommonConfig):
    depth_window: int = setting(200, "Explanatory tweets kept for each subject", least=2, most=1_000)
    depth_min_voices: int = setting(3, "Independent voices that a finding needs", least=2, most=20)
    depth_min_cohesion: float = setting(1.7, "The cohesion that a finding needs", least=0, most=20)
    depth_min_explanatory: float = setting(
        0.8, "The learned score that admits an English tweet although it breaks a rule", least=0, most=1
    )
    wikipedia: bool = setting(False, "Fetch the Wikipedia page of each subject that is tweeted about")
    wikipedia_api: str = setting(
        "https://{lang}.wikipedia.org/w/api.php", "The MediaWiki API to ask; {lang} is the tweets' language"
    )
    wikipedia_contact: str = setting("", "Your e-mail address or site, for the User-Agent sent to Wikipedia")
    wikipedia_pause_seconds: float = setting(1.0, "The pause after each request to Wikipedia", least=0)
    wikipedia_refresh_hours: float = setting(
        24.0, "How long a fetched page, or its absence, is cached", least=1
    )
