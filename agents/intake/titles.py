"""Takes the outlet's name off the end of a headline."""

import re

from agents.text.urls import site_of

_SEPARATOR = re.compile(r" (?:[-–—|·»]|::) (?:\| )?| ?｜ ?")
_OUTLET = re.compile(
    r"(?:\S+ ){1,4}(?:News|Times|Post|Herald|Courier|Tribune|Journal|Gazette|Telegraph|Guardian|Chronicle)"
    r"|Reuters|BBC|CNN|NPR|AP|[\w.-]+\.(?:com|org|net|co\.uk)|.*\bNews(?:,| and| &) Weather\b.*"
    r"|(?:.* )?(?:[KW][A-Z]{2,3}-TV|(?:FOX|Fox|CBS|ABC|NBC) ?\d\d?)(?: .*)?"
)
_SMALL_WORDS = frozenset(("and", "the", "of", "for", "on", "in", "de"))
_FEWEST_WORDS = 3


def without_outlet(title: str, source: str, url: str | None) -> str:
    """A dash alone proves nothing: what follows must name the source, or read as an outlet's name."""
    separators = list(_SEPARATOR.finditer(title))
    if not separators:
        return title
    site = site_of(url) or source
    names = {_squeezed(name) for name in (source, site, site.partition(".")[0])} - {""}
    ends = [separator.start() for separator in separators[1:]] + [len(title)]
    for separator, end in zip(separators, ends, strict=True):
        head, part = title[: separator.start()], title[separator.end() : end].strip(" |")
        if _squeezed(part) in names and head:
            return head
        if len(head.split()) >= _FEWEST_WORDS and _is_outlet(part, names):
            return head
    return title


def _is_outlet(part: str, names: set[str]) -> bool:
    first, *others = part.split() or [""]
    if "." in first and _squeezed(first) in names:
        return True
    if any(word.islower() and word not in _SMALL_WORDS for word in others):
        return False
    call_sign = _squeezed(first) if first.isupper() and len(first) > 3 else None
    return bool(_OUTLET.fullmatch(part)) or any(
        (len(name) > 5 and _squeezed(part).startswith(name)) or (call_sign and name.startswith(call_sign))
        for name in names
    )


def _squeezed(name: str) -> str:
    return re.sub(r"\W", "", name.lower().removeprefix("the "))
