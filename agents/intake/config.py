from dataclasses import dataclass

from agents.core.settings import CommonConfig, setting


@dataclass(frozen=True, kw_only=True)
class IntakeConfig(CommonConfig):
    languages: tuple[str, ...] = setting(
        (), "The languages whose models are used, such as tr,ja; if unset, those of `languages enable`"
    )
    default_language: str = setting("en", "The language of a text that names none and is too short to tell")
    pipelines: tuple[str, ...] = setting(
        (), "Your own spaCy pipelines, each as LANGUAGE=PACKAGE or LANGUAGE=FOLDER"
    )
