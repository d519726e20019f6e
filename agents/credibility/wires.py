"""Datelines, and the news agencies that they credit."""

import re

# "OSLO (Reuters) - ", "Oslo, May 3 (AFP) - ", "(CNN) " and "AKRON, Ohio -- ".
DATELINE = re.compile(
    r"""(?: (?:[A-Z][\w.,'’/-]*\ (?:[A-Z\d][\w.,'’/-]*\ ){0,5})? \([A-Z][\w .]{1,30}\) \ ?[-–—]{1,2}
        | \([A-Z][\w .]{1,30}\)
        | [A-Z]{3}[A-Z.\ ]{0,30} (?:,\ [A-Z][A-Za-z.\ ]{1,20}?)? (?:\ -{1,2}|\ ?[–—])
    )\s*""",
    re.VERBOSE,
)
# How each agency is written in a credit or in a source's name.
_AGENCIES = {
    "AP": r"AP|(?:The )?Associated ?Press|apnews",
    "Reuters": r"(?:Thomson ?)?Reuters",
    "AFP": r"AFP|Agence France[- ]Presse",
    "UPI": r"UPI|United Press International",
    "Bloomberg": r"Bloomberg",
    "dpa": r"dpa",
    "AAP": r"AAP",
    "PTI": r"PTI",
    "Xinhua": r"Xinhua(?:net)?",
    "Canadian Press": r"(?:The ?)?Canadian ?Press",
}
_NAMES = {name: re.compile(rf"\b(?:{written})\b", re.IGNORECASE) for name, written in _AGENCIES.items()}
_CREDIT = re.compile(r"[^\n(]{0,60}\(([\w .-]{2,30})\) ?[-–—]|By ([\w .-]{2,30})\n")


def credited_agency(text: str) -> str | None:
    """The agency named by the text's dateline or byline."""
    credit = _CREDIT.match(text)
    written = credit[1] or credit[2] if credit else ""
    return next((name for name, pattern in _NAMES.items() if pattern.fullmatch(written)), None)


def is_reprint(agency: str | None, source: str) -> bool:
    """Whether an article credits an agency that is not its own source."""
    return agency is not None and not _NAMES[agency].search(source)
