"""Keeps the feedback on each retained document, so that it follows the document to another story."""

from msgspec import structs

from agents.core.documents import Document
from agents.core.events import FeedbackGiven
from agents.core.inputs import Feedback
from agents.core.stories import DocumentRow
from agents.stories.archive import Archive
from agents.stories.tables import KeptFeedback

REMEMBERED_STORIES = 8


def keep_feedback(archive: Archive, feedback: Feedback, row: DocumentRow) -> None:
    """Keep feedback that was given for a story. Feedback for a watch need not follow the document."""
    if feedback.watch in (None, row.story) and feedback.sentence in (
        None,
        *range(len(row.document.sentences)),
    ):
        _add(archive, KeptFeedback(structs.replace(feedback, watch=None), [row.story]))


def feedback_again(archive: Archive, row: DocumentRow) -> list[FeedbackGiven]:
    """The feedback events to send again after a document was moved or edited."""
    key, events = row.document.ref.key, []
    for kept in (all_kept := archive.feedback.get(key, [])):
        learned = row.story in kept.stories
        events.append(FeedbackGiven(kept.feedback, row.document, row.story, again=True, learned=learned))
        if not learned:
            kept.stories = [*kept.stories, row.story][-REMEMBERED_STORIES:]
    if all_kept:
        archive.feedback[key] = all_kept
    return events


def carry_feedback(archive: Archive, old: Document, new: Document) -> None:
    """Pass feedback on to an edit, or from a reprint to its original. A sentence's label follows its text."""
    all_kept = archive.feedback.get(old.ref.key, [])
    if old.ref == new.ref:
        archive.feedback.pop(old.ref.key, None)
    places = {sentence.text: i for i, sentence in enumerate(new.sentences)}
    for kept in all_kept:
        before = kept.feedback.sentence
        after = None if before is None else places.get(old.sentences[before].text)
        if before is None or after is not None:
            _add(
                archive,
                KeptFeedback(structs.replace(kept.feedback, document=new.ref, sentence=after), kept.stories),
            )


def _add(archive: Archive, kept: KeptFeedback) -> None:
    """Add feedback, in place of the same label on that sentence, or on all sentences if it names none."""
    new, key = kept.feedback, kept.feedback.document.key
    others = [
        old
        for old in archive.feedback.get(key, [])
        if old.feedback.label != new.label or new.sentence not in (None, old.feedback.sentence)
    ]
    if now := others if new.value is None else [*others, kept]:
        archive.feedback[key] = now
    else:
        archive.feedback.pop(key, None)
