"""Decides whether an article's news is told now, later or never."""

from itertools import takewhile
from math import sqrt

from msgspec import structs, to_builtins

from agents.core.alerts import STORY_ONLY, Alert, Evidence
from agents.core.events import DocumentAdded
from agents.core.identity import iso_time, stable_id
from agents.novelty.analysis import NoveltyConfig
from agents.novelty.claims import keys_of
from agents.novelty.importance import MAJOR
from agents.novelty.queries import summary_change
from agents.novelty.summary import superseded
from agents.novelty.tables import Line, Pace, Update
from agents.text.figures import TOLLS

MAX_HELD = 3
MAX_PACES = 30  # stories whose cool-downs one watch keeps
BACKSTORY = 2  # sentences of a story's first article that its announcement quotes
INDEPENDENT_VOICES = 2


def alert_for(
    event: DocumentAdded, update: Update, paces: dict[str, Pace], config: NoveltyConfig
) -> Alert | None:
    """The alert for an article's news, if one is due. News that must wait is held in `paces`."""
    pace, private_key = _pace(paces, event.story.id), f"{event.story.id}\twatched"
    for waiting in (pace, paces.get(private_key, Pace())):
        waiting.held = [old for old in waiting.held if not any(superseded(old, new) for new in update.news)]
    if event.topic or not event.watches:
        return _paced(event, update, pace, config)
    # The public alert is the watch's. But a watch may find the news old or beside its point, so those who
    # follow the story get an alert of their own. What no watch will tell waits for the next public one.
    untold, private = _beside_the_watches(event, update.news), _pace(paces, private_key)
    _hold(pace, untold)
    private.announced |= pace.announced
    pace.announced |= not untold
    watched = structs.replace(update, news=[line for line in update.news if line not in untold])
    if alert := _paced(event, watched, private, config):
        alert.detail[STORY_ONLY] = True
    return alert


def _pace(paces: dict[str, Pace], key: str) -> Pace:
    pace = paces[key] = paces.pop(key, Pace())
    if len(paces) > MAX_PACES:
        del paces[next(iter(paces))]
    return pace


def _paced(event: DocumentAdded, update: Update, pace: Pace, config: NoveltyConfig) -> Alert | None:
    news, time, watch = update.news, event.document.time, event.topic.id if event.topic else None
    known = watch is not None or bool(event.watches) or event.story.voices >= INDEPENDENT_VOICES
    announce = (
        known
        and not pace.announced
        and any(line.importance >= config.novelty_min_importance for line in (*news, *pace.held))
    )
    if not announce and not (news and (event.story.articles > 1 or event.edit)):
        _hold(pace, news)
        return None
    recent = [at for at in pace.alerted if abs(time - at) < config.novelty_cooldown_minutes * 60]
    if len(recent) >= config.novelty_burst and not announce and not any(map(is_major, news)):
        _hold(pace, news)
        return None
    if announce and not pace.alerted:
        del pace.held[BACKSTORY:]
    alert = _alert("story" if announce else "novelty", event, update, pace.held, watch)
    pace.alerted, pace.held = [*pace.alerted, time][-config.novelty_burst :], []
    pace.announced |= announce
    return alert


def is_major(line: Line) -> bool:
    """A denial, a changed toll or a turning point, in a prominent place."""
    minor = line.change == "figure" and all(figure.unit not in TOLLS for figure in line.figures)
    return line.change is not None and not minor and line.importance >= MAJOR


def score(lines: list[Line], story_voices: int) -> float:
    """Rises with the best line's importance, and with the publishers behind it and behind the story."""
    return round(
        max(_weight(line) * (1 - 0.4 / (max(1, story_voices) + len(line.voices) - 1)) for line in lines), 3
    )


def _weight(line: Line) -> float:
    return (0.85 * line.importance + 0.15 * is_major(line)) * sqrt(line.importance)


def _beside_the_watches(event: DocumentAdded, news: list[Line]) -> list[Line]:
    """The news that comes before the article first touches on a watch, which will thus not tell it."""
    document = event.document
    if not all(watch.terms for watch in event.watches):
        return []
    asked = {key for watch in event.watches for key in keys_of(watch.terms, document.lang)}
    opening = takewhile(lambda s: asked.isdisjoint(keys_of(s.terms, document.lang)), document.with_title)
    before = {sentence.text for sentence in opening}
    return [line for line in news if line.text in before]


def _hold(pace: Pace, news: list[Line]) -> None:
    ranked = sorted([*pace.held, *news], key=lambda line: (-score([line], 1), -line.time))
    pace.held = ranked[:MAX_HELD]


def _alert(kind: str, event: DocumentAdded, update: Update, held: list[Line], watch: str | None) -> Alert:
    document, story = event.document, event.story
    lines = [*held, *update.news] if kind == "story" else [*update.news, *held]
    cited = [story.title_from, document.ref, *(moved.document for moved in (*update.added, *update.removed))]
    headline = document.title.text if document.title else None
    added, removed = summary_change(update.added, update.removed)
    shown = {line.text for line in lines}
    return Alert(
        id=stable_id(kind, story.id, watch, document.ref.key, *(line.text for line in update.news)),
        kind=kind,
        at=iso_time(document.time),
        score=score(lines, story.voices),
        title=headline if kind == "novelty" and headline and story.title_from else story.title,
        story=story.id,
        watch=watch,
        source=document.ref.source,
        entities=list(dict.fromkeys(n for s in document.sentences if s.text in shown for n in s.entities)),
        evidence=[
            Evidence(text=line.text, document=line.document, url=line.url, marks=line.marks, style=line.style)
            for line in lines
        ],
        cites=list(dict.fromkeys(ref for ref in cited if ref)),
        detail={
            "summary": to_builtins({"added": added, "removed": removed}),
            "headline": headline,
            "story_title": story.title,
            "sources": story.voices,
            "held_back": len(held),
            "major": any(map(is_major, lines)),
        },
    )
