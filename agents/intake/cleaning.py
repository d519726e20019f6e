"""Takes markup and boilerplate out of a post before it is parsed."""

import re
import unicodedata

from msgspec import structs

from agents.core.inputs import Post
from agents.intake.boilerplate import boilerplate, hover_cards, repeats
from agents.intake.draft import Draft
from agents.intake.fields import DECOMPOSED, composed
from agents.intake.markup import has_markup, strip_tags, tidy, unescape
from agents.intake.titles import without_outlet
from agents.intake.truncation import mark_cut
from stream.errors import Rejection

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_CONTROL_SEQUENCE = re.compile(rf"\x1b\[[0-9;]*[A-Za-z]|{_CONTROL.pattern}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MAY_BE_GARBLED = re.compile(r"[^\x00-\x7f]{2}")
_LOST_BYTE = re.compile(r"â€(?![^\x00-\x7f])")  # of a closing quotation mark, which Windows-1252 cannot hold
_LINE_END = re.compile(r"\r\n?")


def clean(post: Post) -> Post:
    """The post with plain text. The offsets of its `entities` hold for the text returned.

    Raises `Rejection` if nothing is left.
    """
    body, title = Draft(post.text, post.entities or []), Draft(post.title)
    _make_plain(body)
    _make_plain(title)
    if post.kind == "article":
        plain = body.text
        body.edit(hover_cards(body.text))
        body.edit(boilerplate(body.text))
        body.edit(repeats(body.text))
        if body.text != plain:
            tidy(body)
    cut_off = post.kind == "article" and mark_cut(body)
    headline = without_outlet(" ".join(title.text.split()), post.ref.source, post.url)
    text = body.text if body.text.strip() else ""
    if not (text or headline):
        raise Rejection("nothing is left of it once markup, notices and other boilerplate are taken out")
    entities = None if post.entities is None else body.entities
    return structs.replace(post, title=headline, text=text, entities=entities, cut_off=cut_off)


def _repair_encoding(draft: Draft) -> None:
    """Undo the damage of UTF-8 that was read as another encoding, as in donâ€™t."""
    from ftfy import fix_encoding

    if fix_encoding(draft.text) == draft.text and "â€" not in draft.text:
        return
    draft.replace(_LOST_BYTE, "â€\x9d")
    if draft.entities:  # their offsets can follow only small edits
        draft.replace(_NOT_ASCII, fix_encoding)
    else:
        draft.text = fix_encoding(draft.text)


def _make_plain(draft: Draft) -> None:
    if "\r" in draft.text:
        draft.replace(_LINE_END, "\n")
    marked_up = has_markup(draft.text)
    if marked_up:
        strip_tags(draft)
    unescape(draft)
    if has_markup(draft.text):  # it was escaped
        marked_up = True
        strip_tags(draft)
    if _MAY_BE_GARBLED.search(draft.text):
        _repair_encoding(draft)
    if _CONTROL.search(draft.text):
        draft.replace(_CONTROL_SEQUENCE, "")
    if not unicodedata.is_normalized("NFC", draft.text):
        draft.replace(DECOMPOSED, composed)
    if marked_up:
        tidy(draft)
