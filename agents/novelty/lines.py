"""Makes the lines that summaries and alerts quote, and keeps count of who has said them."""

from agents.core.documents import OPINION_FROM, Document
from agents.novelty.importance import RatedSentence
from agents.novelty.scoring import ScoredSentence
from agents.novelty.tables import Line
from agents.text.hashes import fingerprint32

MAX_VOICES = 8
CONFIRMS = 0.6  # the share of a line's stems that another publisher must repeat


def line_of(weighed: RatedSentence, document: Document, voice: str) -> Line:
    scored = weighed.scored
    claim, opinion = scored.claim, scored.claim.sentence.opinion
    return Line(
        text=claim.sentence.text,
        document=document.ref,
        time=document.time,
        url=document.url,
        lang=document.lang,
        stems=" ".join(claim.stems),
        names=" ".join(claim.names),
        denied=" ".join(claim.denied),
        figures=claim.shape.figures,
        style=None if opinion is None else "opinion" if opinion >= OPINION_FROM else "fact",
        change=scored.comparison.change,
        quality=weighed.quality,
        importance=weighed.importance,
        voices=[fingerprint32(voice)],
    )


def corroborate(lines: list[Line], sentences: list[ScoredSentence], voice: str) -> None:
    """Add the publisher `voice` to each line that its article repeats."""
    publisher = fingerprint32(voice)
    echoes = [s.claim for s in sentences if not s.comparison.change and s.novelty < 0.5]
    said = set[str]().union(*(claim.stems for claim in echoes))
    for line in lines if echoes else ():
        if publisher not in line.voices and len(line.voices) < MAX_VOICES:
            stems = line.stems.split()
            needed, shared = CONFIRMS * len(stems), said.intersection(stems)
            if len(shared) >= needed and any(
                len(shared.intersection(claim.stems)) >= needed and bool(claim.denied) == bool(line.denied)
                for claim in echoes
            ):
                line.voices.append(publisher)
