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
        if abs(attitude.score) >= CLEAR_ATTITUDE and 0 <= index < len(document.sentences):
            sentence = document.sentences[index]
            sentence.attitudes = (*sentence.attitudes, attitude)
