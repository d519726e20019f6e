"""Finds the tweet that a reply answers."""

from msgspec import structs

from agents.core.documents import Document
from agents.core.identity import DocRef
from agents.stories.archive import Archive
from agents.stories.copies import post_signature


def answered(reply: Document, archive: Archive) -> list[str]:
    """The key of the tweet that it answers, or of a repost of that, if one is retained."""
    keys = archive.find(post_signature(reply.reply_to), limit=1) if reply.reply_to else []
    return [key for key in keys if key != reply.ref.key]


def in_thread(document: Document, archive: Archive) -> Document:
    """A reply names the original of what it answers, and takes that tweet's subject if it has none."""
    for key in answered(document, archive):
        original = archive.entries[key].original
        key = original if original in archive.entries else key
        subject = document.subject or archive[key].document.subject
        return structs.replace(document, reply_to=DocRef.from_key(key).id, subject=subject)
    return document
