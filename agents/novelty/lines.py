"""Makes the lines that summaries and alerts quote, and keeps count of who has said them."""

from agents.core.documents import OPINION_FROM, Document
from agents.novelty.importance import Weighed
from agents.novelty.judge import Verdict
from agents.novelty.memory import fingerprint
from agents.novelty.tables import Line

MAX_VOICES = 8
CONFIRMS = 0.6  # the share of a line's stems that another publisher must repeat


def line_of(weighed: Weighed, document: Document, voice: str) -> Line:
    verdict = weighed.verdict
    claim, opinion = verdict.claim, verdict.claim.sentence.opinion
    return Line(
        text=claim.sentence.text,
        document=document.ref,
        time=document.time,
        url=document.url,
        stems=" ".join(claim.stems),
        names=" ".join(claim.names),
        denied=" ".join(claim.denied),
        figures=claim.shape.figures,
        style=None if opinion is None else "opinion" if opinion >= OPINION_FROM else "fact",
        change=verdict.comparison.change,
        quality=weighed.quality,
        importance=weighed.importance,
        voices=[fingerprint(voice)],
    )


def corroborate(lines: list[Line], verdicts: list[Verdict], voice: str) -> None:
    """Credit `voice` to each line that it has now said too."""
    mark = fingerprint(voice)
    echoes = [v.claim for v in verdicts if not v.comparison.change and v.novelty < 0.5]
    said = set[str]().union(*(claim.stems for claim in echoes))
    for line in lines if echoes else ():
        if mark not in line.voices and len(line.voices) < MAX_VOICES:
            stems = line.stems.split()
            needed, shared = CONFIRMS * len(stems), said.intersection(stems)
            if len(shared) >= needed and any(
                len(shared.intersection(claim.stems)) >= needed and bool(claim.denied) == bool(line.denied)
                for claim in echoes
            ):
                line.voices.append(mark)
