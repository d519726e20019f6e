"""Finds what a page says about itself and not about the news: notices, pleas, labels and lists of links."""

import re
from collections.abc import Iterator

from agents.intake.draft import Edit
from agents.text.speech import REPORTED

# fmt: off
_LABELS = frozenset((
    "ad", "ads", "advertisement", "advertising", "sponsored", "sponsored content", "story continued below",
    "story continues below", "article continues below", "continue reading below", "continue reading",
    "story continues below advertisement", "skip to content", "skip to main content", "loading", "print",
    "email", "share", "tweet", "facebook", "twitter", "pinterest", "whatsapp", "linkedin", "reddit", "google",
    "more", "comments", "enlarge", "photos", "watch", "watch this story", "scroll down for video", "sign up",
    "subscribe", "share this", "share this story", "share this article", "like this", "accept", "accept all",
    "accept cookies", "accept all cookies", "reject all", "manage cookies", "cookie settings",
    "privacy policy", "реклама", "reklam", "διαφήμιση", "広告",
))
# A line is searched only if it holds one of these, which is far quicker than the patterns.
_CUES = (
    "cookie", "newsletter", "sign up", "signing up", "subscri", "inbox", "rights reserved", "copyright", "©",
    "click here", "javascript", "follow ", "download the", "download our", "rewritten", "recaptcha",
    "your browser", "appeared first on", "like loading", "share this", "slideshow (", "çerez",
    "クッキー", "breaking news", "stories that matter",
)
# fmt: on
_NOTICE = re.compile(
    r"""\W*+(?:please\ |also,\ )?(?:
      (?:we|(?:this|our)\ (?:web\ ?)?site)(?:\ and\ our\ partners)?(?:\ also)?\ uses?\ (?:\w+\ ){0,2}cookies
        (?:\W*$|.{0,200}(?:experience|site|\bads\b|advertis|analy|personali|technolog|service|content))
    | by\ (?:continuing|using|clicking|browsing|signing\ up|subscribing)\b
        .{0,160}\byou\ (?:agree|consent|accept)
    | (?:accept|manage|you\ can\ (?:change|manage|disable))\ (?:all\ |your\ )?cookie
    | (?:read|see)\ our\ cookie
    | (?:sign\ up|subscribe)\ (?:now|today|here|(?:for|to|on)\ (?:one\ of\ )?(?:our|receive|get|apple))\b
    | (?:sign\ up|subscribe|get|join|manage)\ .{0,120}(?:\bnewsletters?|your\ inbox)\b
    | .{0,120}(?:sign\ up|subscribe)\ (?:for|to)\ (?:one\ of\ )?our\ .{0,40}newsletter
    | .{0,120}(?:delivered|straight)\ to\ your\ inbox
    | get\ breaking\ news\ (?:alerts|updates) | let\ our\ news\ meet\ your\ inbox
    | the\ news\ and\ stories\ that\ matters?,\ delivered
    | thank\ you\ for\ (?:signing\ up|subscribing)
    | copyright\ (?:©|\(c\)|(?:19|20)\d\d\b) | (?<=©)\ ?(?:copyright\ )?(?:19|20)\d\d\b
    | all\ rights\ reserved | this\ material\ may\ not\ be\ published | click\ here\b
    | enable\ javascript | this\ slideshow\ requires\ javascript | your\ browser\ does\ not\ support
    | this\ site\ is\ protected\ by\ recaptcha
    | follow\ (?:us|@?\w+(?:\ \w+){0,2})\ on\ (?:twitter|facebook|instagram|x)\b
    | download\ (?:the|our)\ .{0,40}\bapp\b | the\ post\ .{1,200}\ appeared\ first\ on
    | (?:like|share)\ this: | slideshow\ \(\d+\ images\)
    | (?:мы|(?:этот\ |наш\ )?сайт)\ использу\w+\ (?:файлы\ )?cookie
    | (?:bu\ site\w*|(?:web\ )?sitemiz\w*)\ .{0,120}çerez
    | (?:χρησιμοποιούμε|.{0,20}(?:ιστότοπος|ιστοσελίδα)\ .{0,10}χρησιμοποιεί)\ cookie
    | (?:当|この|本)(?:ウェブ)?サイト.{0,80}(?:cookie|クッキー)
    )""",
    re.IGNORECASE | re.VERBOSE,
)

_SENTENCE = re.compile(r"\S.*?(?:[.!?][\"”’)]{0,3}(?:\s+(?![a-z])|$)|。|$)")
_LINKS_HEADING = re.compile(
    r"\W*+(?:related(?: (?:links?|content|stor(?:y|ies)|articles?|coverage|news|videos?))?"
    r"|read (?:more|also|next)|also read|see also|more (?:stories|(?:local )?news|on this story)"
    r"|most (?:read|popular|viewed)|trending(?: now)?|top stories|recommended(?: for you)?"
    r"|you (?:may|might) also like|don[’']t miss|full coverage)\s*(?:$|[:|])",
    re.IGNORECASE,
)
_VIDEO_BUTTON = re.compile(r"CLOSE (?=[A-Z][a-z])")  # run into the video's caption
_LONGEST_HEADLINE = 160
_LONGEST_NOTICE = 400
_MOST_LINKS = 10
_PROSE_ENDS = tuple('.。"”)')

# A card that pops up over a name: "Oda BrenwickOda Marit BrenwickHeadline Headline Headline MORE".
_HOVER_CARD = re.compile(
    r"\b([A-Z][\w'’-]{1,24})(?P<card> ?(?:(?:[A-Z(][\w.()'’-]{0,24}+|de|van|von) ){1,5}\1"
    r"(?=[A-Z0-9'\"‘]).{10,600}?(?<!READ)(?<!LEARN) MORE)\b"
)

_PIECE = re.compile(r"[^.!?。\n]+[.!?。]*[\"”’]?\s*|[.!?。\n]+\s*")
_PROBE = 48
_SHORTEST_REPEAT = 80  # less may be a refrain, or only "Mr."
_REPEATED_SHARE = 0.35


def boilerplate(text: str) -> Iterator[Edit]:
    lowered = text.lower()
    cues = [cue for cue in _CUES if cue in lowered]
    end, links_left = -1, 0
    for line in text.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        words = line.strip()
        if not words:
            continue
        if len(words) <= _LONGEST_HEADLINE:
            if heading := _LINKS_HEADING.match(words):
                links_left = _MOST_LINKS if heading.end() == len(words) else 0
            elif links_left:
                links_left = 0 if words.endswith(_PROSE_ENDS) else links_left - 1
            if heading or links_left or _is_label(words):
                yield start, end, ""
                continue
        links_left = 0
        if button := _VIDEO_BUTTON.match(line):
            yield start, start + button.end(), ""
        if cues and any(map(words.lower().__contains__, cues)):
            yield from _notices(line, start)


def _is_label(line: str) -> bool:
    return line.lower().strip(" :…-–—[]").removesuffix("...") in _LABELS or not line.strip("_-*=~ ")


def _notices(line: str, offset: int) -> Iterator[Edit]:
    """Delete each sentence that is a notice, together with a question that leads up to it."""
    question = None
    for sentence in _SENTENCE.finditer(line):
        words = sentence[0]
        if len(words) <= _LONGEST_NOTICE and _NOTICE.match(words) and not REPORTED.search(words):
            yield offset + (question or sentence).start(), offset + sentence.end(), ""
            question = None
        else:
            question = sentence if words.rstrip().endswith("?") else None


def hover_cards(text: str) -> list[Edit]:
    return [(*found.span("card"), "") for found in _HOVER_CARD.finditer(text)] if " MORE" in text else []


def repeats(text: str) -> list[Edit]:
    """Delete the repeated passages of a text that consists largely of repeats."""
    places = (len(text) * fifth // 5 for fifth in range(1, 5))
    probes = (text[at : at + _PROBE] for at in places)
    if sum(len(probe) == _PROBE and text.count(probe) > 1 for probe in probes) < 2:
        return []
    seen: set[str] = set()
    runs: list[list[int]] = []
    for piece in _PIECE.finditer(text):
        if (words := piece[0].strip()) not in seen:
            seen.add(words)
        elif runs and runs[-1][1] == piece.start():
            runs[-1][1] = piece.end()
        else:
            runs.append(list(piece.span()))
    edits = [(start, end, "\n\n") for start, end in runs if end - start >= _SHORTEST_REPEAT]
    return edits if sum(end - start for start, end, _ in edits) >= _REPEATED_SHARE * len(text) else []
