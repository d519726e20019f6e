"""Copies a document's clear attitudes onto its sentences, where other analyses can read them."""

from agents.core.documents import Document, HeldAttitude
from agents.polarization.records import CLEAR_ATTITUDE, FEATURES


def annotate(document: Document) -> None:
    features = FEATURES.required(document)
    names = [entity.name for entity in features.entities]
    held = [
        *((a.sentence, HeldAttitude(names[a.holder], names[a.target], a.score)) for a in features.attitudes),
        *((s.sentence, HeldAttitude(names[s.holder], s.phrase, s.score)) for s in features.stances),
    ]
    for index, attitude in held:
        sentence = document.title if index < 0 else document.sentences[index]
        if sentence and abs(attitude.score) >= CLEAR_ATTITUDE:
            sentence.attitudes = (*sentence.attitudes, attitude)
