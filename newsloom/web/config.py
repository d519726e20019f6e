from dataclasses import dataclass

from agents.core.settings import setting


@dataclass(frozen=True, kw_only=True)
class WebConfig:
    http_token: str = setting(
        "", "What clients must present; needed on any address but loopback", secret=True
    )
    http_hosts: tuple[str, ...] = setting(
        (), "Host names besides loopback that it answers to; they need a token"
    )
    http_max_megabytes: float = setting(10.0, "The largest request body", least=0.001, most=1000)
