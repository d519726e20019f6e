"""The part of disputes that runs in intake, where the parse is."""

from agents.core.inputs import ParsedPost
from agents.disputes.denials import CUES, Reader, stems
from agents.disputes.records import SENTENCES, Denial, DisputeFeatures
from agents.parsed import Parsed
from agents.text.attribution import different_speakers, speaker_in
from agents.text.negation import DENIALS, UNASSERTING
from agents.text.speech import QUOTATION_MARKS
from agents.text.statements import FINITE, is_caption
from agents.text.words import word_set

MAX_TOKENS = 70  # a longer sentence is usually a list of headlines
MAX_DENIALS = 3
_DOUBTING = (CUES | UNASSERTING | DENIALS | {"?", "nothing"}) - {"against", "push", "lie", "true", "accurate"}
_CALLS_FALSE = DENIALS | word_set("dispute denial")
_ALLEGING = word_set("accuse allege allegedly claim blame reportedly")
_CITING = word_set("report accord say tell testify suggest argue write")
_REACH = 3  # sentences from a claim to "Voss denied it"


def extract(parsed: ParsedPost, config: object) -> DisputeFeatures | None:
    """The result is None unless it is an English article."""
    body = parsed.body
    if parsed.post.kind != "article" or body.lang != "en" or not any(body.deps):
        return None
    found, claims = DisputeFeatures([]), list[int]()
    for index, span in enumerate(body.sentences[:SENTENCES]):
        lemmas = body.lemmas[span.start : span.end]
        if len(lemmas) > MAX_TOKENS or "?" in lemmas or FINITE.isdisjoint(body.tags[span.start : span.end]):
            continue
        if is_caption(body, span, body.quote(span)):
            continue
        denial = None if CUES.isdisjoint(lemmas) else Reader(body, index).denial()
        if denial and denial.explicit:
            denial.refers_to = None if denial.start else _antecedent(body, denial, claims)
        elif _CALLS_FALSE.isdisjoint(lemmas):
            claims.append(index)
        if denial and (denial.denied or denial.start or denial.refers_to is not None):
            found.denials.append(denial)
        elif _DOUBTING.isdisjoint(lemmas):
            found.assertions.append(index)
    found.denials = sorted(found.denials, key=lambda denial: not denial.explicit)[:MAX_DENIALS]
    return found


def _antecedent(body: Parsed, denial: Denial, claims: list[int]) -> int | None:
    """The sentence just before that cites a claim, and shares a name or the matter with the denial."""
    for index in reversed([i for i in claims if denial.sentence - i <= _REACH]):
        span, adjacent = body.sentences[index], denial.sentence - index == 1
        lemmas, words = body.lemmas[span.start : span.end], body.words[span.start : span.end]
        if (
            words[0] in QUOTATION_MARKS
            and body.words[body.sentences[denial.sentence].start] in QUOTATION_MARKS
        ):
            continue  # one speaker goes on
        # A flood that "claimed 12 lives" alleges nothing, and "an alleged theft" only mentions a claim.
        alleges = any(
            word in _ALLEGING and "life" not in lemmas[i : i + 5] and body.deps[span.start + i] != "amod"
            for i, word in enumerate(lemmas)
        )
        if not (alleges or (adjacent and not _CITING.isdisjoint(lemmas))):
            continue
        speaker = speaker_in(body.quote(span))
        if speaker and denial.speaker and not different_speakers(speaker, denial.speaker):
            continue
        shared = len({*denial.terms} & {*stems(body.terms(span))})
        if denial.denied:
            linked = shared >= max(2, len(denial.terms) / 3)
        elif denial.claimant:
            linked = denial.claimant in words
        else:
            names = {word for word in (denial.speaker or "").split() if word[0].isupper()} - {"The", "A"}
            # To name the denier is not enough where the denial says what the charge is of.
            named = not names.isdisjoint(words) and bool(alleges or shared or not denial.terms)
            linked = (alleges and adjacent) or named
        if linked:
            return index
    return None
