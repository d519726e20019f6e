"""The settings of the depth analysis, and the features that intake extracts for it."""

from dataclasses import dataclass

from msgspec import Struct, field

from agents.core.documents import FeatureKey
from agents.core.settings import CommonConfig, setting

CORROBORATING_SENTENCES = 80  # from the top of an article


class DepthFeatures(Struct, kw_only=True, omit_defaults=True):
    """What intake extracts from a tweet, a reference or an article. Terms are joined by spaces."""

    # Of a tweet.
    explanatory: float | None = None
    broken_rules: list[int] | None = None
    terms: str = ""
    nouns_and_verbs: str = ""
    negated: str = ""
    # Of a reference: each sentence's terms. Of an article, once routed: each sentence's lemmas.
    sentences: list[str] = field(default_factory=list)
    # Of a tweet or an article: the sentences that call something false. Of an article: those with a negation.
    denials: list[int] = field(default_factory=list)
    negations: list[int] = field(default_factory=list)
    quoted: dict[int, str] = field(default_factory=dict)  # of an article, once routed: the text of those


FEATURES = FeatureKey("depth", DepthFeatures)


@dataclass(frozen=True, kw_only=True)
class DepthConfig(CommonConfig):
    depth_window: int = setting(200, "Explanatory tweets kept for each subject", least=2, most=1_000)
    depth_min_voices: int = setting(3, "Independent voices that a finding needs", least=2, most=20)
    depth_min_cohesion: float = setting(1.7, "The cohesion that a finding needs", least=0, most=20)
    depth_min_explanatory: float = setting(
        0.8, "The learned score that admits an English tweet although it breaks a rule", least=0, most=1
    )
